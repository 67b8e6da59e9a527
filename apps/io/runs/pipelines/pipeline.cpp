#include "runs/pipelines/pipeline.hpp"

#include "image/image_array.hpp"

namespace weft::io {

Pipeline::Pipeline(const Registry& registry, const std::vector<Step>& steps, Session& session)
    : session_(session) {
  for (const Step& step : steps) {
    check_stop();
    jobs_.push_back(in_step(step.name, [&] {
      return std::make_unique<Job>(registry, *step.operation, step.settings, session);
    }));
  }
}

void Pipeline::check_outputs(const std::vector<Step>& steps) {
  for (std::size_t i = 0; i < steps.size(); ++i)
    in_step(steps[i].name, [&] { jobs_[i]->check_outputs(steps[i].settings); });
}

std::vector<Report> Pipeline::run(const std::vector<Step>& steps, bool is_last) {
  std::vector<InMemory> outputs(steps.size());
  std::vector<std::size_t> last_reader(steps.size());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    for (const Link& link : steps[i].links) {
      outputs[link.step][link.from.name];
      last_reader[link.step] = i;
    }
  }
  std::vector<Report> reports;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    reports.push_back(in_step(steps[i].name, [&] {
      InMemory inputs;
      const formats::FileOptions options = jobs_[i]->file_options(steps[i].settings);
      for (const Link& link : steps[i].links) {
        inputs[link.to.name] = prefixing_errors(concat("the input '", link.to.name, "': "), [&] {
          return formats::converted(outputs[link.step][link.from.name], link.from.kind,
                                    link.to.kind, options);
        });
      }
      return jobs_[i]->run(steps[i].settings, inputs, outputs[i]);
    }));
    reports.back().step = steps[i].name;
    has_written_ |= !steps[i].written_keys().empty();
    for (const Link& link : steps[i].links) {
      if (last_reader[link.step] == i) outputs[link.step].clear();
    }
    if (is_last) jobs_[i].reset();
    if (is_last && i + 1 < steps.size()) session_.finished(reports.back());
  }
  return reports;
}

}  // namespace weft::io
