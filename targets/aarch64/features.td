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
