// The limits of control groups, read from a folder that has the kernel's files.
#include <weft/error.hpp>
#include <weft/pages.hpp>
#include <weft/system.hpp>

#include <sched.h>
#include <limits>
#include <thread>

#include "../../core/src/control_group.hpp"
#include "check/support/process.hpp"
#include "support/checks.hpp"

using namespace weft;
using namespace weft::test;

namespace {

struct MockKernel {
  static constexpr Index no_limit = std::numeric_limits<Index>::max();

  void put(const std::string& file, const std::string& text) const {
    std::filesystem::create_directories((root / file).parent_path());
    write_text(root / file, text + '\n');
  }

  /// The process is in `group`, and `top` is the highest group that it can see.
  void join_v1(const std::string& group, const std::string& top = "/") const {
    put("proc/self/cgroup", concat("5:cpu,cpuacct:/other/job\n4:blkio,memory:", group, "\n0::/"));
    put("proc/self/mountinfo",
        concat("25 1 8:1 / / rw - ext4 /dev/sda1 rw\n",
               "37 25 0:33 / /cpu rw - cgroup cgroup rw,cpu,cpuacct\n", "40 25 0:36 ", top,
               " /v1 rw shared:9 - cgroup cgroup rw,blkio,memory\n",
               "46 25 0:42 / /unified rw - cgroup2 cgroup2 rw"));
  }

  void join_v2(const std::string& group, const std::string& top = "/") const {
    put("proc/self/cgroup", "0::" + group);
    put("proc/self/mountinfo", concat("46 25 0:42 ", top, " /v2 rw - cgroup2 cgroup2 rw"));
  }

  [[nodiscard]] Index allowed() const { return control_group_allows(root.path()); }
  [[nodiscard]] Index cores() const { return control_group_cores(root.path()); }

  Scratch root;
};

}  // namespace

TEST_SUITE_BEGIN("core");

TEST_CASE_FIXTURE(MockKernel, "cgroup v1: the tightest of a job's nested limits holds") {
  CHECK(allowed() == no_limit);
  join_v1("/slurm/job/step");
  put("cpu/other/memory.limit_in_bytes", "1");
  put("v1/memory.limit_in_bytes", "9223372036854771712");
  put("v1/slurm/job/step/memory.limit_in_bytes", "5000");
  put("v1/slurm/job/step/memory.stat", "rss 1\ntotal_cache 3000\ntotal_rss 300\ntotal_shmem 20");
  CHECK(allowed() == 4680);

  // Other steps have taken most of what the job may have.
  put("v1/slurm/job/memory.limit_in_bytes", "8000");
  put("v1/slurm/job/memory.stat", "total_rss 7000");
  CHECK(allowed() == 1000);
}

TEST_CASE_FIXTURE(MockKernel, "cgroup v1: a container sees its own group at the top") {
  join_v1(R"(/docker/a\x2db)", R"(/docker/a\134x2db)");
  put("v1/memory.limit_in_bytes", "5000");
  CHECK(allowed() == 5000);
  put("v1/memory.stat", "hierarchical_memory_limit 2000\ntotal_rss 100");
  CHECK(allowed() == 1900);

  join_v1("/elsewhere", "/docker/a");
  CHECK(allowed() == no_limit);
}

TEST_CASE_FIXTURE(MockKernel, "cgroup v2: nested limits, and containers") {
  join_v2("/jobs/ours");
  put("v2/jobs/ours/memory.max", "max");
  CHECK(allowed() == no_limit);
  put("v2/jobs/memory.max", "6000");
  put("v2/jobs/memory.stat", "anon 500\nfile 4000\nshmem 30");
  CHECK(allowed() == 5470);

  put("v2/memory.max", "7000");
  join_v2("/");
  CHECK(allowed() == 7000);
  join_v2("/pods/one", "/pods/one");
  CHECK(allowed() == 7000);
}

TEST_CASE_FIXTURE(MockKernel, "cgroup v1: the tightest quota of processor time holds") {
  CHECK(cores() == no_limit);
  join_v1("/job");
  put("v1/job/cpu.cfs_quota_us", "1");  // Not the hierarchy of the controller `cpu`.
  put("v1/job/cpu.cfs_period_us", "1");
  put("cpu/other/job/cpu.cfs_quota_us", "-1");
  put("cpu/other/job/cpu.cfs_period_us", "100000");
  CHECK(cores() == no_limit);
  put("cpu/other/job/cpu.cfs_quota_us", "800000");
  CHECK(cores() == 8);
  put("cpu/other/cpu.cfs_quota_us", "150000");
  put("cpu/other/cpu.cfs_period_us", "50000");
  CHECK(cores() == 3);
}

TEST_CASE_FIXTURE(MockKernel, "cgroup v2: a quota of processor time is rounded up to cores") {
  join_v2("/jobs/ours");
  put("v2/jobs/ours/cpu.max", "max 100000");
  CHECK(cores() == no_limit);
  put("v2/jobs/cpu.max", "250000 100000");
  CHECK(cores() == 3);
  put("v2/jobs/ours/cpu.max", "1000 100000");
  CHECK(cores() == 1);

  put("v2/cpu.max", "400000 100000");
  join_v2("/pods/one", "/pods/one");
  CHECK(cores() == 4);
}

TEST_CASE("a pinned thread has one usable core") {
  int cores = 0;
  std::thread([&] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) == 0) cores = usable_cores();
  }).join();
  CHECK(cores == 1);
}

TEST_CASE("large blocks lie on huge pages, and small blocks take none") {
  constexpr std::size_t kib = 1024;
  CHECK(mapped_bytes(500 * kib) == 512 * kib);
  CHECK(mapped_bytes(600 * kib) == 2048 * kib);
  CHECK(mapped_bytes(2049 * kib) == 2112 * kib);
  for (const std::size_t bytes : {600 * kib, 2048 * kib, 2048 * kib + 1, 5000 * kib + 1}) {
    std::byte* block = map_pages(bytes);
    CHECK(reinterpret_cast<std::uintptr_t>(block) % huge_page_bytes == 0);
    block[0] = block[bytes - 1] = std::byte{1};
    unmap_pages(block, bytes);
    CHECK(msync(block + mapped_bytes(bytes) - 64 * kib, 1, MS_ASYNC) != 0);  // It is unmapped.
  }
}
