// Moves all outputs of a run into one folder.
#pragma once

#include "runs/pipelines/task.hpp"

namespace weft::io {

/// Does nothing unless the task is of a kind that has a folder. A combination of a sweep gives its
/// `subfolder`. A step that reads an earlier step's file then reads it from the new place.
void move_outputs_into_folder(Task& task, const std::string& subfolder);

}  // namespace weft::io
