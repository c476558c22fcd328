package typecheck

import (
	"slices"

	"github.com/effc/effc/diag"
)

// renamed holds names from other languages that are simply spelled otherwise here.
var renamed = map[string]string{
	"True": "true", "False": "false", "None": "null", "nil": "null", "undefined": "null", "self": "this",
	"bool": "Boolean", "boolean": "Boolean", "str": "String", "string": "String", "float": "Double", "number": "Double",
	"void": "Unit", "Object": "Any", "Dict": "Map",
}

// rephrased holds names from other languages whose uses are written in another way here.
var rephrased = map[string]string{
	"len":         "write `xs.size`, or `text.length`",
	"range":       "write `0 until n`, `1..n`, `n downTo 1` or `xs.indices`",
	"enumerate":   "write `xs.withIndex()`",
	"sorted":      "write `xs.sorted()` or `xs.sortedBy { … }`",
	"sum":         "write `xs.sum()` or `xs.sumOf { … }`",
	"zip":         "write `xs.zip(ys)`",
	"dict":        "write `mutableMapOf(key to value)`",
	"list":        "write `mutableListOf(…)` or `xs.toList()`",
	"isinstance":  "write `value is Type`",
	"parseInt":    "write `text.toInt()`",
	"parseFloat":  "write `text.toDouble()`",
	"printf":      "write `print(pattern.format(…))`",
	"JSON":        "write `Json.parse(text)` or `toJson(value)`",
	"json":        "write `Json.parse(text)` or `toJson(value)`",
	"fetch":       ambientHint,
	"open":        ambientHint,
	"console.log": "write `println(…)`",

	"JsonElement": jsonHint, "JsonObject": jsonHint, "JsonArray": jsonHint, "JsonPrimitive": jsonHint, "JsonNode": jsonHint,
	"JsonParser": jsonHint, "buildJsonObject": jsonHint, "buildJsonArray": jsonHint, "jacksonObjectMapper": jsonHint,
	"GsonBuilder": jsonHint, "Moshi": jsonHint, "Json.parseToJsonElement": jsonHint, "Json.encodeToJsonElement": jsonHint,
	"Json.decodeFromJsonElement": jsonHint, "Json.Default": jsonHint,

	"delay": coroutineHint, "launch": coroutineHint, "withContext": coroutineHint, "withTimeout": coroutineHint,
	"withTimeoutOrNull": coroutineHint, "supervisorScope": coroutineHint, "Dispatchers": coroutineHint, "GlobalScope": coroutineHint,
	"CoroutineScope": coroutineHint, "Job": coroutineHint, "Channel": coroutineHint, "Mutex": coroutineHint, "Semaphore": coroutineHint,
	"flow": coroutineHint, "flowOf": coroutineHint, "Flow": coroutineHint,

	"com": packageHint(""), "org": packageHint(""), "javax": packageHint(""),
}

// hintAtHabit says what to write for a name from another language, and reports whether it is one.
func hintAtHabit(d *diag.Diagnostic, name string, at diag.Span) bool {
	if spelling := renamed[name]; spelling != "" {
		d.WithHint("write `%s`", spelling).WithEdit(at, spelling)
	} else if hint := rephrased[name]; hint != "" {
		d.WithHint("%s", hint)
	}
	return d.Hint != ""
}

// memberHabits holds members from other languages, each with those that may do its work here.
var memberHabits = map[string][]string{
	"length": {"size"}, "size": {"length"}, "len": {"size", "length"}, "append": {"add"}, "push": {"add"}, "extend": {"addAll"},
	"pop": {"removeLast"}, "shift": {"removeFirst"}, "includes": {"contains"}, "has": {"containsKey", "contains"},
	"some": {"any"}, "every": {"all"}, "findIndex": {"indexOfFirst"}, "join": {"joinToString"}, "items": {"entries"},
	"upper": {"uppercase"}, "lower": {"lowercase"}, "toUpperCase": {"uppercase"}, "toLowerCase": {"lowercase"},
	"strip": {"trim"}, "charAt": {"get"}, "substr": {"substring"}, "delete": {"remove"}, "keySet": {"keys"}, "entrySet": {"entries"},
	"getMessage": {"message"}, "asString": {"string"}, "asInt": {"int"}, "jsonArray": {"list"}, "jsonObject": {"map"},
}

// suggestMember hints at the member, among those that a receiver has, that a missing name was meant to be.
func (c *checker) suggestMember(d *diag.Diagnostic, s *site, members []string) {
	for _, meant := range memberHabits[s.name] {
		if slices.Contains(members, meant) {
			d.WithHint("here it is called `%s`", meant).WithEdit(s.nameSpan, meant)
			return
		}
	}
	c.suggest(d, s.name, s.nameSpan, members)
}
