#include "bank/budget.h"

#include "ir/error.h"
#include "target/machine.h"

namespace pleat {

BankBudget::Frame BankBudget::Frame::of(const Target &target, const Function &function) {
  Frame frame{function.bankFrameBytes};
  for (const BlockId block : function.order)
    for (const Value node : function.code(block))
      if (calledConvention(target, function[node]))
        for (const Value operand : function.operands(node))
          if (operand.isNode() && function[operand].op == Op::Reference &&
              !function[operand].symbol().isLocal())
            frame.callees.push_back(function[operand].symbol());
  return frame;
}

void BankBudget::add(SymbolId function, Frame frame) {
  frames_.resize(module_.symbols.size());
  frames_[function.index()] = std::move(frame);
}

void BankBudget::check() const {
  const Bank &bank = target_.machine().bank;
  // The most that a function and its callees take. It is 0 until they are done, which cuts recursion short.
  std::vector<uint64_t> depths(frames_.size());
  std::vector<bool> isSeen(frames_.size());
  std::vector<std::pair<size_t, size_t>> path; // A function, and how many of its callees are done.
  for (size_t root = 0; root < frames_.size(); ++root) {
    if (!isSeen[root])
      path.emplace_back(root, 0);
    while (!path.empty()) {
      const size_t function = path.back().first, next = path.back().second++;
      const Frame &frame = frames_[function];
      isSeen[function] = true;
      if (next < frame.callees.size()) {
        if (!isSeen[frame.callees[next].index()])
          path.emplace_back(frame.callees[next].index(), 0);
        continue;
      }
      path.pop_back();
      uint64_t depth = frame.bytes;
      for (const SymbolId callee : frame.callees)
        depth = std::max(depth, frame.bytes + depths[callee.index()]);
      depths[function] = depth;
      if (depth + module_.bankBytes > bank.bytes())
        throw CompileError(
            "in function '" + module_.symbols[function].name + "': out of " +
            std::string(target_.text(bank.name)) + ": it has " + std::to_string(bank.rows) +
            " rows, of which variables take " + std::to_string(module_.bankBytes / bank.row.bytes()) +
            ", and the function and its callees spill " + std::to_string(depth / bank.row.bytes()));
    }
  }
}

} // namespace pleat
