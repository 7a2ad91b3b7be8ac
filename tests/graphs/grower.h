// Grows a random graph step by step. Each family of steps has a file of its own.
#pragma once

#include "lite/builder/layers.h"
#include "lite/conformance/dice.h"
#include "tests/graphs/random_graph.h"

namespace skiff {

// A float32 value that further steps may read. It is empty only if the graph's batch is.
struct Item {
  Expr x;
  float size = 1;      // Roughly, of its larger elements.
  bool exact = false;  // Whether every way to run the graph gives the same bits.
  int step = 0;        // If it comes from a rounding point, that one's scale in kUnits.
};

class Grower : Dice {
 public:
  explicit Grower(unsigned seed) : Dice(seed) {}

  RandomGraph Grow() &&;

 private:
  // random_graph.cc
  std::vector<Feed> AddInputs(const Shape& image, bool dynamic);
  Item Pick();
  Item Partner(const Item& item);
  Item Step(const Item& item);
  Item StepsOfSameShape(Item item);
  Item Branch(const Item& item);
  Item Loop(const Item& item);
  Expr Weights(const Shape& shape, double size = 1);
  Shape Narrowed(const Shape& shape);
  int AxisOf(Expr x) { return Between(0, x.rank() - 1); }
  int LikelyChannels(Expr x);
  bool MayGrow(double factor);

  // elementwise.cc
  Item Function(const Item& item);
  Item SpeltOut(const Item& item);
  Item WithScalar(const Item& item);
  Item WithPartner(const Item& item);
  Item Discontinuous(const Item& item);

  // layers.cc
  std::vector<WindowAxis> WindowFor(Expr x, bool pools);
  Item OnImage(const Item& item, Item (Grower::*layer)(const Item&));
  Item Conv(const Item& item, ConvAttrs attrs, int64_t outputs);
  Item AnyConv(const Item& item);
  Item ConvTranspose(const Item& item);
  Item Pool(const Item& item);
  Item Sample(const Item& item);
  Item Upsample(const Item& item);
  Item ConvStack(Item item, int least_channels, int most_channels);
  Item BatchNorm(const Item& item);
  Item Dense(const Item& item);
  Item Attention(const Item& item);
  Item Recurrent(const Item& item);
  Item Norm(const Item& item);
  Item AlongAxis(const Item& item);

  // movement.cc
  Item Transpose(const Item& item);
  Item Reshape(const Item& item);
  Item Slice(const Item& item);
  Item Join(const Item& item);
  Item Spread(const Item& item);
  Item Index(const Item& item);
  Item Filter(const Item& item);

  // int8.cc
  Item Rounded(const Item& item);
  Item OnGrid(const Item& item);
  Item Int8Product(const Item& item);
  Item Int8Pool(const Item& item);
  Item Int8Step(const Item& item);

  GraphBuilder builder_;
  std::vector<Item> items_;
  std::vector<Expr> outputs_;
  Expr count_;            // An int64 [1] input, from 0 to 3.
  double room_ = 100;     // The factor by which tensors may still grow.
  int depth_ = 0;         // Of subgraphs.
  bool empties_ = false;  // Whether a feed has an empty batch.
  bool plain_ =
      false;  // Whether to keep to convolutions and channels, where tensors share memory most.
  bool int8_ = false;  // Whether most steps on exact values are to be int8.
};

inline ops::Ints ExtentsOf(const Shape& shape) { return {shape.begin(), shape.end()}; }

}  // namespace skiff
