// What Pleat does with LLVM's attributes, flags, features and options.

// Says what Pleat does with some attributes, flags, features or options of one kind. The names are separated by commas,
// and a final * matches any ending. A later record overrides an earlier one.
class LlvmSetting<string settingKind, string settingNames, string itsTreatment, string explanation> {
  string kind = settingKind;
  string names = settingNames;
  string treatment = itsTreatment;
  string note = explanation;
  list<string> idleValues = []; // A refused setting is accepted with these values. A feature's value is "+" or "-".
  list<Feature> implies = [];   // For a feature: the described features that it turns on.
  bit atCalls = false;          // For a function attribute: it is also refused on calls and on their callees.
}
class HonouredSetting<string kind, string names, string note> : LlvmSetting<kind, names, "honoured", note>;
class HarmlessSetting<string kind, string names, string note> : LlvmSetting<kind, names, "harmless", note>;
class RefusedSetting<string kind, string names, string note> : LlvmSetting<kind, names, "refused", note>;
