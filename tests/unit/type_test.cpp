#include "ir/type.h"

#include <gtest/gtest.h>

namespace pleat {
namespace {

TEST(Type, HoldsItsLimits) {
  const Type widest(Type::Kind::Integer, Type::maxElementBits, Type::maxLanes);
  EXPECT_EQ(widest.elementBits(), Type::maxElementBits);
  EXPECT_EQ(widest.lanes(), Type::maxLanes);
  EXPECT_TRUE(widest.isInteger());
}

TEST(Type, PacksNarrowLanesInMemory) {
  EXPECT_EQ(i1.withLanes(9).bytes(), 2U);
  EXPECT_EQ(Type::floating(80).bytes(), 10U);
}

} // namespace
} // namespace pleat
