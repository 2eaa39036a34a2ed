#include "pleat/llvm.h"

#include "import/target_names.h"
#include "library/compilation.h"
#include "library/guard.h"
#include "pipeline/sources.h"

#include <llvm/IR/Module.h>

namespace pleat {

Result<std::string> compile(llvm::Module &module, const CompileOptions &options) {
  const llvm::DataLayout ownLayout = module.getDataLayout();
  Result<std::string> result = guarded([&] {
    const Compilation compilation(options, module.getTargetTriple().str());
    const ImportOptions importOptions{
        .chooseTarget = [&](std::string_view) -> const Target & { return compilation.target(); },
        .processor = options.processor,
        .features = withHostFeatures(options.processor, options.features),
        .isPositionIndependent = options.isPositionIndependent,
        .verifiesBitcode = options.verifiesModule};
    Importer importer(module, importOptions);
    ImportedFunctions source(importer);
    return compilation.run(importer.module(), source);
  });
  module.setDataLayout(ownLayout);
  return result;
}

} // namespace pleat
