// Expands the sparse constants of pruned models.
#pragma once

#include "lite/importers/tflite/model_reader.h"

namespace skiff::tflite {

// The elements of `dense`, from the stored ones and the tree of levels that places them.
SharedBytes Densify(ModelReader& reader, const schema::Sparsity& sparsity, const Value& dense,
                    std::span<const std::byte> stored);

}  // namespace skiff::tflite
