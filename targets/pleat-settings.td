// The table of LLVM's settings: for each attribute, flag or option that can change what llc emits, whether Pleat
// honours it, can safely ignore it, or refuses it. pleat.td includes this file, and a description adds or overrides the
// entries that concern its own processor. docs/settings.md is generated from the table, and tests compare the table
// with LLVM's own lists.

//===--- Attributes of functions and calls ---===//

def : HonouredSetting<"function attribute", "target-cpu, tune-cpu, target-features, use-soft-float, prefer-vector-width, min-legal-vector-width",
                      "choose the instructions, and how vectors are passed">;
def : HonouredSetting<"function attribute", [{ssp, sspreq, sspstrong, stack-protector-buffer-size, probe-stack, nocf_check,
    nonlazybind, nomerge}], "harden the code, or keep it traceable">;
def : HonouredSetting<"function attribute", [{frame-pointer, naked, noredzone, stackrealign, warn-stack-size, uwtable, nounwind,
    noreturn, returns_twice, disable-tail-calls}], "shape the frame and its unwind table">;
def : HonouredSetting<"function attribute", [{strictfp, builtin, nobuiltin, no-builtins, no-builtin-*, no-jump-tables,
    trap-func-name, instrument-function-entry-inlined, instrument-function-exit-inlined, dontcall-error,
    dontcall-warn, allocsize}], "say which code may stand for an operation">;
def : HonouredSetting<"function attribute", "cold, hot, optsize, minsize, optnone", "choose the section, and trade speed for size">;

def : HarmlessSetting<"function attribute", [{allockind, alwaysinline, convergent, coro_only_destroy_when_complete,
    coro_elide_safe, disable_sanitizer_instrumentation, inlinehint, jumptable, memory, mustprogress, nocallback,
    nocreateundeforpoison, nodivergencesource, noduplicate, nofree, noinline, noprofile, norecurse, nosanitize_*,
    nosync, null_pointer_is_valid, optdebug, optforfuzzing, presplitcoroutine, sanitize_*, skipprofile, speculatable,
    vscale_range, willreturn, instrument-function-entry, instrument-function-exit, no-inline-line-tables, nooutline,
    profile-*, sample-profile-*, use-sample-profile}], "are for LLVM's optimizer and its instrumentation, which have run">;
def : HarmlessSetting<"function attribute", [{less-precise-fpmad, no-infs-fp-math, no-nans-fp-math, no-signed-zeros-fp-math,
    denormal-fp-math, denormal-fp-math-f32, reciprocal-estimates, no-realign-stack}],
    "permit a less exact result, where Pleat gives the exact one">;
def : HarmlessSetting<"function attribute", [{hybrid_patchable, loader-replaceable, marked_for_windows_hot_patching,
    allow_direct_access_in_hot_patch_function, no-stack-arg-probe, safeseh, branch-target-enforcement, toc-data}],
    "concern other object formats or processors">;
def : HarmlessSetting<"function attribute", "patchable-function-entry-section, xray-ignore-loops, xray-log-args, xray-skip-*",
                      "only refine an attribute that is refused">;

let idleValues = ["false", "0", "skip", "xray-never"] in {
  def : RefusedSetting<"function attribute", [{safestack, shadowcallstack, split-stack, speculative_load_hardening,
      fn_ret_thunk_extern, zero-call-used-regs}], "ask for hardening that Pleat lacks">;
  def : RefusedSetting<"function attribute", [{fentry-call, function-instrument, xray-instruction-threshold, patchable-function,
      patchable-function-entry, patchable-function-prefix}], "ask for code that a tracer can patch">;
  def : RefusedSetting<"function attribute", "alignstack, noimplicitfloat, interrupt, no_caller_saved_registers, preallocated",
                       "ask for another kind of frame">;
  def : RefusedSetting<"function attribute", "no_callee_saved_registers", "changes the calling convention"> { let atCalls = true; }
}
def : HonouredSetting<"function attribute", "stack-probe-size", "must be 4,096 or more; every page is probed">;

//===--- Attributes of parameters and results ---===//

def : HonouredSetting<"parameter attribute", "align, alignstack, byval, elementtype, immarg, inreg, nest, signext, sret, zeroext",
                      "say how the value is passed">;
def : HarmlessSetting<"parameter attribute", [{allocalign, allocptr, byref, captures, dead_on_return, dead_on_unwind,
    dereferenceable, dereferenceable_or_null, initializes, noalias, noext, nofpclass, nofree, nonnull, noundef, range,
    readnone, readonly, returned, writable, writeonly}], "are facts for an optimizer">;
def : RefusedSetting<"parameter attribute", "inalloca, preallocated, swiftasync, swifterror, swiftself",
                     "belong to conventions that Pleat lacks">;

//===--- Functions and variables ---===//

def : HonouredSetting<"property", [{Linkage, Visibility, DSOLocal, UnnamedAddr, ThreadLocal, ThreadLocalMode, Comdat,
    Section, SectionPrefix, Alignment, Constant, Initializer, Attributes, CallingConv, PersonalityFn, Subprogram,
    PrefixData, UWTableKind, Aliasee, Resolver}], "as in `llc`">;
def : HarmlessSetting<"property", [{DLLStorageClass, ExternallyInitialized, SanitizerMetadata, NoSanitizeMetadata, EntryCount,
    MemoryEffects, VCallVisibilityMetadata, IsMaterializable}], "concern other object formats, the optimizer or the reader">;
def : RefusedSetting<"property", "GC, PrologueData, Partition", "ask for code or sections that Pleat does not make">;
def : RefusedSetting<"property", "CodeModel", "puts a variable in the sections of the large model"> {
  let idleValues = ["tiny", "small", "kernel", "medium"];
}

def : HarmlessSetting<"variable attribute", "allow_direct_access_in_hot_patch_function, toc-data", "concern other object formats">;
def : RefusedSetting<"variable attribute", "bss-section, data-section, relro-section, rodata-section",
                     "come from `#pragma clang section`">;

//===--- Metadata ---===//

def : HonouredSetting<"metadata", [{absolute_symbol, associated, exclude, func_sanitize, section_prefix, nontemporal, dbg,
    prof, unpredictable}], "as in `llc`">;
def : HonouredSetting<"metadata", "llvm.loop, llvm.access.group", "by `--optimize`, as in LLVM's optimizer">;
def : HarmlessSetting<"metadata", [{alias.scope, align, alloc_token, annotation, callback, callees, callsite, captures,
    coro.outside.frame, dereferenceable, dereferenceable_or_null, DIAssignID, fpmath, invariant.group, invariant.load,
    irr_loop, llvm.mem.parallel_loop_access, llvm.preserve.access.index, memprof, mmra,
    noalias, noalias.addrspace, nofree, nonnull, nosanitize, noundef, range, srcloc, tbaa, tbaa.struct,
    vcall_visibility}], "are facts for an optimizer, or for messages">;
def : HarmlessSetting<"metadata", "callee_type, kcfi_type, make.implicit, type", "count only under a setting that is refused">;
def : HarmlessSetting<"metadata", "heapallocsite, implicit.ref, amdgpu.*", "concern other object formats or processors">;
def : HarmlessSetting<"metadata", "stack-protector", "permits leaving out a protector, which stays">;
def : RefusedSetting<"metadata", "pcsections", "asks for a table of instructions' addresses">;

def : HonouredSetting<"named metadata", "llvm.module.flags, llvm.dbg.cu, llvm.ident, llvm.commandline", "as in `llc`">;
def : HarmlessSetting<"named metadata", "llvm.debugify, llvm.mir.debugify, hipe.literals", "serve LLVM's tests, or a convention that is refused">;
def : RefusedSetting<"named metadata", "llvm.linker.options, llvm.dependent-libraries, llvm.pseudo_probe_desc, llvm.stats",
                     "ask for sections that Pleat does not make">;

//===--- Module flags ---===//

def : HonouredSetting<"module flag", [{PIC Level, PIE Level, RtLibUseGOT, cf-protection-branch, cf-protection-return,
    Debug Info Version, Dwarf Version}], "as in `llc`">;
def : HarmlessSetting<"module flag", [{SemanticInterposition, direct-access-external-data, frame-pointer, uwtable,
    function_return_thunk_extern, probe-stack, stack-probe-size, target-abi, wchar_size}],
    "repeat what each function or variable says for itself">;
def : HarmlessSetting<"module flag", "CG Profile, ProfileSummary, CSProfileSummary, MaxTLSAlign, SkipRaxSetup",
                      "permit faster or smaller code">;
def : HarmlessSetting<"module flag", "DWARF64", "chooses a form for the same debug information, which always has 32-bit offsets">;
def : HarmlessSetting<"module flag", "Large Data Threshold, indirect_branch_cs_prefix, kcfi-*, RegCallv4",
                      "count only under a setting that is refused">;
def : HarmlessSetting<"module flag", [{CodeView, CodeViewGHash, NumRegisterParameters, SDK Version, SmallDataLimit,
    branch-protection-pauth-lr, branch-target-enforcement, cfguard, darwin.*, eh-asynch, ehcontguard,
    guarded-control-stack, import-call-optimization, ms-kernel, ptrauth-*, sign-return-address*, winx64-eh-unwindv2}],
    "concern other object formats or processors">;
let idleValues = ["0", ""] in {
  def : RefusedSetting<"module flag", [{kcfi, stack-protector-guard, stack-protector-guard-offset, stack-protector-guard-reg,
      stack-protector-guard-symbol}], "ask for hardening that Pleat lacks">;
  def : RefusedSetting<"module flag", "override-stack-alignment", "changes the calling convention">;
  def : RefusedSetting<"module flag", "Objective-C Image Info Section", "asks for a section that Pleat does not make">;
}
def : RefusedSetting<"module flag", "Code Model", "asks for a model other than the small one"> { let idleValues = ["1"]; }

//===--- Triples ---===//

def : HonouredSetting<"system", [{linux, kfreebsd, hurd, freebsd, netbsd, openbsd, dragonfly, solaris, fuchsia, haiku,
    hermit, rtems, serenity, managarm, liteos, unknown}], "decide the stack protector's guard, and the ABI in the object's header">;
def : RefusedSetting<"system", [{windows, uefi, ps4, ps5, darwin, macosx, ios, tvos, watchos, bridgeos, driverkit, xros, aix,
    zos, lv2, elfiamcu, cuda, nvcl, amdhsa, amdpal, mesa3d, wasi, wasip1, wasip2, wasip3, emscripten, shadermodel, vulkan,
    cheriotrtos}], "have other conventions or object formats">;

def : HonouredSetting<"environment", "unknown, gnu, gnuabi64, musl, muslabi64, android, ohos, llvm, mlibc",
                      "thread-local variables are refused where LLVM emulates them">;
def : HarmlessSetting<"environment", [{eabi, eabihf, gnueabi*, musleabi*, gnut64, gnuf32, gnuf64, muslf32, muslf64,
    pauthtest, mtia}], "concern other processors">;
def : RefusedSetting<"environment", [{gnuabin32, muslabin32, gnux32, muslx32, gnu_ilp32, gnusf, muslsf, muslwali, code16, msvc,
    itanium, cygnus, coreclr, simulator, macabi, opencl, pixel, vertex, geometry, hull, domain, compute, library,
    raygeneration, intersection, anyhit, closesthit, miss, callable, mesh, amplification, rootsignature}],
    "have other conventions, or narrower pointers">;

//===--- What clang sets in llvm::TargetOptions ---===//

def : HonouredSetting<"target option", [{FunctionSections, DataSections, UniqueSectionNames, SeparateNamedSections,
    TrapUnreachable, NoTrapAfterNoreturn, EnableTLSDESC, AllowFPOpFusion, MCOptions, MCNoExecStack,
    X86RelaxRelocations}], "as in LLVM">;
def : HarmlessSetting<"target option", [{NoInfsFPMath, NoNaNsFPMath, NoTrappingFPMath, NoSignedZerosFPMath, ThreadModel, VecLib,
    StackSymbolOrdering, EnableIPRA, EnableMachineOutliner, SupportsDefaultOutlining, EnableMachineFunctionSplitter,
    EnableStaticDataPartitioning, EmitAddrsig, LoopAlignment, Crel, MCRelaxAll, X86Sse2Avx}], "permit faster or smaller code">;
def : HarmlessSetting<"target option", [{EnableFastISel, EnableGlobalISel, GlobalISelAbort, EnableCFIFixup, MisExpect,
    VerifyArgABICompliance, HonorSignDependentRoundingFPMathOption, MCFatalWarnings, MCNoWarn, MCNoDeprecatedWarn,
    MCNoTypeCheck}], "concern how LLVM works, or its own warnings">;
def : HarmlessSetting<"target option", [{AsmVerbose, PreserveAsmComments, ShowMCEncoding, ShowMCInst, OutputAsmVariant,
    InstPrinterOptions, AssemblyLanguage, MCSaveTempLabels, MCUseDwarfDirectory, DisableIntegratedAS, BinutilsVersion,
    IASSearchPaths, AsSecureLogFile}], "concern the spelling of assembly, not the object that it gives">;
def : HonouredSetting<"target option", "DwarfVersion, CompressDebugSections, SplitDwarfFile, ForceDwarfFrameSection", "as in `llc`">;
def : HarmlessSetting<"target option", [{DebuggerTuning, DebugStrictDwarf, Dwarf64,
    EmitCallSiteInfo, SupportsDebugEntryValues, EnableDebugEntryValues, ValueTrackingVariableLocations}],
    "choose the form and the detail of debug information">;
def : HarmlessSetting<"target option", "FloatABIType, ABIName, Hotpatch", "repeat what the triple or each function says">;
def : HarmlessSetting<"target option", "UniqueBasicBlockSectionNames, BBSectionsFuncListBuf, XRayFunctionIndex, SwiftAsyncFramePointer",
                      "count only under a setting that is refused">;
def : HarmlessSetting<"target option", [{EnableAIXExtendedAltivecABI, IgnoreXCOFFVisibility, XCOFF*, PPC*, EABIVersion, TLSSize,
    FDPIC, ImplicitMapSyms, MCIncrementalLinkerCompatible, EmitDwarfUnwind, EmitCompactUnwindNonCanonical,
    ObjectFilenameForDebug, Argv0, CommandlineArgs}], "concern other object formats or processors">;
def : RefusedSetting<"target option", "EmulatedTLS", "-femulated-tls">;
def : RefusedSetting<"target option", "UseInitArray", "-fno-use-init-array">;
def : RefusedSetting<"target option", "NoZerosInBSS", "-fno-zero-initialized-in-bss">;
def : RefusedSetting<"target option", "EmitStackSizeSection", "-fstack-size-section">;
def : RefusedSetting<"target option", "StackUsageOutput", "-fstack-usage">;
def : RefusedSetting<"target option", "BBSections", "-fbasic-block-sections=all">;
def : RefusedSetting<"target option", "BBAddrMap", "-fbasic-block-address-map">;
def : RefusedSetting<"target option", "ExceptionModel", "-fsjlj-exceptions, -fseh-exceptions or -fwasm-exceptions">;
def : RefusedSetting<"target option", "EmitCallGraphSection", "-fexperimental-call-graph-section">;
def : RefusedSetting<"target option", "JMCInstrument", "-fjmc">;
def : RefusedSetting<"target option", "EmitSFrameUnwind", "-Wa,--gsframe">;
def : RefusedSetting<"target option", "GuaranteedTailCallOpt", "-tailcallopt">;

//===--- The options of LLVM's code generator, given with -mllvm ---===//

def : HonouredSetting<"-mllvm option", "trap-unreachable, no-trap-after-noreturn", "as in LLVM">;
def : HarmlessSetting<"-mllvm option", [{acc-*, addr-sink-*, agg-antidep-*, aggressive-ext-opt, aggressive-machine-cse, align-all-*,
    allow-ginsert-as-artifact, append-content-hash-outlined-name, apply-ext-tsp-for-size, avoid-speculation, block-freq-ratio-threshold,
    block-placement-*, branch-fold-placement, break-anti-dependencies, canon-nth-function, cgp-*, cgpp-huge-func,
    check-early-avail, cold-operand-*, combiner-*, csuses-threshold, dag-maps-*, dataflow-edge-limit, dfa-*, disable-*,
    early-ifcvt-limit, early-live-intervals, enable-aa-sched-mi, enable-andcmp-sinking, enable-block-placement-stats,
    enable-complex-deinterleaving, enable-cse-in-*, enable-global-merge*, enable-ipra, enable-linkonceodr-outlining,
    enable-local-reassign, enable-machine-outliner, enable-memcpy-dag-opt, enable-misched, enable-pipeliner*,
    enable-post-misched, enable-selectiondag-sp, enable-shrink-wrap*, enable-spill-copy-elim, enable-split-*,
    enable-subreg-liveness, enable-tail-merge, exhaustive-register-search, expand-*, expandvp-*, ext-tsp-*,
    fast-cluster-threshold, fast-isel*, force-*, fs-*, gc-empty-basic-blocks, global-isel*, global-merge-*, greedy-*,
    grow-region-complexity-budget, hardware-loop-*, has-predecessor-max-steps, hoist-*, huge-size-for-split, ifcvt-*,
    ignore-bb-reg-pressure, improved-fs-discriminator, join-*, jump-*, large-interval-*, late-remat-update-threshold, lcr-*,
    ldstmemcpy-glue-max, limit-float-precision, loop-to-cold-block-ratio, lower-interleaved-accesses, machine-*, max-*,
    mcp-use-is-copy-instr, mem-intrinsic-expand-size, memcmp-num-loads-per-block, mfs-*, min-bit-test-cmps,
    min-jump-table-entries, misched*, misfetch-cost, mispredict-default-rate, mlregalloc-*, no-phi-elim-*, no-stack-*,
    optimize-regalloc, optsize-jump-table-density, outliner-*, partial-unrolling-threshold, pbqp-coalescing,
    phi-elim-*, pipeliner-*, post-RA-scheduler, post-index-use-threshold, postra-*, pre-RA-sched, precise-rotation-cost,
    profile-*, propeller-*, protect-from-escaped-allocas, rafast-*, rdf-*, recurrence-chain-limit, regalloc*,
    regbankselect-*, rewrite-phi-limit, sched*, select-opti-*, sink-insts-to-avoid-spills, split-spill-mode, split-static-data,
    split-threshold-for-reg-with-hint, ssc-dce-limit, stackcoloring-*, static-likely-prob, stress-*,
    switch-peel-threshold, tail-*, terminal-rule, triangle-chain-count, twoaddr-*, use-mbpi, use-newer-candidate,
    use-segment-set-for-physregs, use-tbaa-in-sched-mi, vliw-*, window-*}],
    "tune LLVM's own passes, and so change only speed and size">;
def : HarmlessSetting<"-mllvm option", [{asm-macro-max-nesting-depth, asm-print-latency, dag-dump-verbose, debugify-*, dot-mcfg-only,
    dropped-variable-stats-mir, enable-legalize-types-checking, mcfg-*, mir*, no-kernel-info-end-lto, print-*,
    renumber-blocks-before-view, show-fs-branchprob, simplify-mir, use-leb128-directives, verbose-gisel-*, verify-*,
    view-*}], "check or show LLVM's own work">;
def : HarmlessSetting<"-mllvm option", [{accel-tables, add-linkage-names-to-declaration-call-origins, debug-ata-*, dwarf-*,
    emit-func-debug-line-table-offsets, emulate-old-livedebugvalues, experimental-debug-variable-locations,
    generate-arange-section, generate-type-units, live-debug-variables, livedebugvalues-*, mem-loc-frag-fill,
    minimize-addr-in-v5, no-dwarf-ranges-section, split-dwarf-cross-cu-references, trim-var-locs,
    use-dwarf-ranges-base-address-specifier, use-gnu-debug-macro, use-unknown-locations}],
    "choose the form and the detail of debug information">;
def : HarmlessSetting<"-mllvm option", [{basic-block-*, bbsections-*, emit-bb-hash, enable-patchpoint-liveness, fixup-*, imp-null-*,
    pgo-analysis-map*, restrict-statepoint-remat, safe-stack-*, safestack-*, stackmap-version, use-registers-for-*}],
    "count only under a setting that is refused">;
def : HarmlessSetting<"-mllvm option", "demote-catchswitch-only, jumptable-in-function-section, ms-secure-hotpatch-*",
                      "concern other object formats">;
def : HarmlessSetting<"-mllvm option", [{codegen-data-thinlto-two-rounds, codegen-data-use-path, global-merging-*,
    indexed-codegen-data-*}], "permit sharing code between modules">;
def : RefusedSetting<"-mllvm option", "codegen-data-generate, emit-jump-table-sizes-section, enable-implicit-null-checks",
                     "ask for sections that Pleat does not make">;
def : RefusedSetting<"-mllvm option", "start-after, start-before, stop-after, stop-before", "ask for only some of LLVM's passes">;
