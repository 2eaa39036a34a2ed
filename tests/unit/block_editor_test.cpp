#include "ir/block_editor.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace pleat {
namespace {

/// Each instruction is a letter, so that a block's code reads as a string.
class BlockEditing : public testing::Test {
protected:
  Value letter(char name) { return function.create(Op::Jump, Type(), {}, name); }

  BlockId blockOf(std::string_view names) {
    std::vector<Value> nodes;
    for (const char name : names)
      nodes.push_back(letter(name));
    const BlockId block = function.addBlock();
    setCode(function, block, nodes);
    return block;
  }

  std::string spell(BlockId block) const {
    std::string names;
    for (const Value node : function.code(block)) {
      EXPECT_EQ(function[node].block, block);
      names += static_cast<char>(function[node].immediate);
    }
    return names;
  }

  Function function;
  BlockEditor editor{function};
};

TEST_F(BlockEditing, PositionsCountTheOriginalCode) {
  const BlockId block = blockOf("abc");
  editor.open(block);
  editor.insert(3, letter('z'));
  editor.remove(1);
  editor.insert(1, letter('x'));
  editor.replace(0, letter('A'));
  editor.insert(1, letter('y'));
  EXPECT_EQ(spell(block), "abc");
  editor.commit();
  EXPECT_EQ(spell(block), "Axycz");
}

TEST_F(BlockEditing, OnlyInsertionsTakeRoom) {
  const BlockId block = blockOf("abcd"), next = blockOf("ef");
  editor.open(next);
  editor.open(block);
  editor.remove(0);
  editor.replace(2, letter('C'));
  editor.commit();
  EXPECT_EQ(spell(block), "bCd");
  EXPECT_EQ(spell(next), "ef");
  EXPECT_EQ(function.schedule.size(), 6U);
}

TEST_F(BlockEditing, OneBatchEditsManyBlocks) {
  const BlockId first = blockOf("ab"), second = blockOf("cd"), empty = function.addBlock();
  editor.open(second);
  editor.seek(1);
  editor.add(letter('x'));
  editor.add(letter('y'));
  editor.open(empty);
  editor.add(letter('z'));
  editor.open(first);
  editor.remove(0);
  editor.remove(1);
  EXPECT_EQ(spell(second), "cd");
  editor.commit();
  EXPECT_EQ(spell(first), "");
  EXPECT_EQ(spell(second), "cxyd");
  EXPECT_EQ(spell(empty), "z");
}

TEST_F(BlockEditing, DiscardedEditsHaveNoEffect) {
  const BlockId block = blockOf("ab");
  editor.open(block);
  editor.remove(0);
  editor.discard();
  editor.commit();
  EXPECT_EQ(spell(block), "ab");
}

TEST_F(BlockEditing, AJumpBlockLeadsOnward) {
  const BlockId to = blockOf("a"), block = addJumpBlock(function, to);
  EXPECT_EQ(function.order.back(), block);
  ASSERT_EQ(function.code(block).size(), 1U);
  EXPECT_EQ(function[function.terminator(block)].op, Op::Jump);
  ASSERT_EQ(function.successors(block).size(), 1U);
  EXPECT_EQ(function[function.successors(block)[0]].to, to);
}

TEST_F(BlockEditing, AgreesWithEditingStrings) {
  std::mt19937 random(1);
  for (unsigned round = 0; round < 500; ++round) {
    const std::string original = std::string("abcdefgh").substr(0, random() % 9);
    const BlockId block = blockOf(original), neighbour = blockOf("n");
    std::vector<std::string> before(original.size() + 1), at(original.size() + 1);
    std::ranges::copy(original, at.begin());
    editor.open(block);
    for (unsigned count = random() % 24; count > 0; --count) {
      const size_t position = random() % (original.size() + 1);
      const char name = static_cast<char>('A' + count);
      const unsigned choice = random() % 3;
      if (position == original.size() || choice == 0) {
        if (round % 2 == 0)
          continue;
        editor.insert(position, letter(name));
        before[position] += name;
      } else if (choice == 1) {
        editor.replace(position, letter(name));
        at[position] = name;
      } else {
        editor.remove(position);
        at[position].clear();
      }
    }
    editor.commit();
    std::string expected;
    for (size_t position = 0; position < at.size(); ++position)
      expected += before[position] + at[position];
    ASSERT_EQ(spell(block), expected);
    ASSERT_EQ(spell(neighbour), "n");
  }
}

} // namespace
} // namespace pleat
