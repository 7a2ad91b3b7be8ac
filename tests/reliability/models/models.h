// Small optimized files with one input, float32[1, ?, ?, 8], and one float32 output.
#pragma once

#include "lite/api/paddle_api.h"

namespace skiff {

using paddle::lite_api::PaddlePredictor;
using Predictor = std::shared_ptr<PaddlePredictor>;

struct Sample {
  std::string name;
  std::string file;
};

// A float network, the same in int8, and branches, a loop and shapes that depend on data.
std::vector<Sample> Samples();

// A loop that doubles its input for as long as that has more than one row, and may stack each
// value.
std::string EndlessLoop(bool stacks);

Predictor Load(const std::string& file, int threads = 1, const std::string& places = "cpu");

// The elements depend on the size alone.
void SetInput(PaddlePredictor& predictor, int height, int width);
std::vector<float> OutputOf(const PaddlePredictor& predictor);
std::vector<float> RunAt(PaddlePredictor& predictor, int height, int width);

}  // namespace skiff
