// Features and processors.

def FP : Feature<"fp-armv8">;
def NEON : Feature<"neon", [FP]>;
def FullFP16 : Feature<"fullfp16", [FP]>;
def LSE : Feature<"lse">;
def CRC : Feature<"crc">;
def AES : Feature<"aes", [NEON]>;
def SHA2 : Feature<"sha2", [NEON]>;
def RDM : Feature<"rdm", [NEON]>;
def DotProduct : Feature<"dotprod", [NEON]>;

def Generic : Processor<"generic", [NEON]>;

def RCPC : Feature<"rcpc">;
def OutlineAtomics : Feature<"outline-atomics">;
def StrictAlign : Feature<"strict-align">;
defvar reservable = [18] # !range(20, 29);
foreach n = reservable in
  def ReserveX#n : Feature<"reserve-x" # n>;

defvar crypto = [AES, SHA2];
defvar armv81 = [CRC, LSE, RDM];
defvar armv83 = armv81 # [RCPC];
defvar armv84 = armv83 # [DotProduct];

multiclass Processors<list<Feature> features, list<string> all> {
  foreach name = all in
    def : Processor<name, features>;
}
class Series<string family, list<string> models> { list<string> names = !foreach(model, models, family # "-" # model); }
defm : Processors<crypto, ["cyclone", "apple-a7", "apple-a8", "apple-a9"]>;
defm : Processors<crypto # [CRC], Series<"cortex", ["a34", "a35", "a53", "a57", "a72", "a73"]>.names #
                                      ["exynos-m3", "kryo", "thunderx", "thunderxt81", "thunderxt83", "thunderxt88"]>;
defm : Processors<crypto # [CRC, RDM], ["apple-a10", "falkor"]>;
defm : Processors<crypto # armv81, ["thunderx2t99"]>;
defm : Processors<crypto # armv81 # [FullFP16], ["a64fx", "apple-a11", "carmel"]>;
defm : Processors<crypto # armv81 # [FullFP16, DotProduct], ["exynos-m4", "exynos-m5", "tsv110"]>;
defm : Processors<crypto # armv83, ["thunderx3t110"]>;
defm : Processors<crypto # armv83 # [FullFP16], ["apple-a12", "apple-s4", "apple-s5"]>;
defm : Processors<crypto # armv84, ["saphira"]>;
defm : Processors<crypto # armv84 # [FullFP16],
    Series<"cortex", ["a55", "a65", "a65ae", "a75", "a76", "a76ae", "a77", "a78", "a78ae", "a78c", "x1", "x1c"]>.names #
    Series<"neoverse", ["512tvb", "e1", "n1", "v1"]>.names #
    Series<"apple", ["a13", "a14", "a15", "a16", "a17", "a18", "a19", "m1", "m2", "m3", "m4", "m5"]>.names #
    Series<"apple", ["s6", "s7", "s8", "s9", "s10"]>.names #
    ["ampere1", "ampere1a", "ampere1b", "ampere1c", "fujitsu-monaka", "gb10", "grace", "olympus", "oryon-1"]>;
defm : Processors<armv84 # [FullFP16],
    Series<"cortex", ["a320", "a510", "a520", "a520ae", "a710", "a715", "a720", "a720ae", "a725", "r82", "r82ae"]>.names #
    Series<"cortex", ["x2", "x3", "x4", "x925"]>.names # Series<"neoverse", ["n2", "n3", "v2", "v3", "v3ae"]>.names #
    Series<"c1", ["nano", "premium", "pro", "ultra"]>.names # ["cobalt-100"]>;
