#include "tests/fuzz/json_mutator.h"
#include "tests/fuzz/paddle_trial.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  skiff::fuzz::RunPaddleTrial(data, size);
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  return skiff::fuzz::MutatePaddleTrial(skiff::fuzz::MutateJson, data, size, max_size, seed);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size,
                                            const uint8_t* second, size_t second_size, uint8_t* out,
                                            size_t max_size, unsigned seed) {
  return skiff::fuzz::CrossPaddleTrials(skiff::fuzz::CrossJsons, first, first_size, second,
                                        second_size, out, max_size, seed);
}
