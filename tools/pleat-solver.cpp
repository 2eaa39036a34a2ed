// Runs the SMT-LIB script on standard input with Z3. Pleat starts it for each question: see prove/solver.h.
#include <z3.h>

#include <iostream>
#include <iterator>
#include <string>

int main() {
  const std::string script(std::istreambuf_iterator<char>(std::cin), {});
  // Otherwise the bits of a NaN, which no question uses, would bring in the theory of functions.
  Z3_global_param_set("rewriter.hi_fp_unspecified", "true");
  Z3_context context = Z3_mk_context(Z3_mk_config());
  Z3_set_error_handler(context, nullptr); // Errors are part of the output.
  std::cout << Z3_eval_smtlib2_string(context, script.c_str()) << std::flush;
  return std::cout ? 0 : 1;
}
