package grammar

import "strings"

const (
	renameHint    = "a property's name is its key in JSON: name it so, in backticks if need be, as in val `first-name`: String"
	omitHint      = "`toJson` and `decode` take the properties of the primary constructor: declare one in the class's body to leave it out"
	serialiseHint = "remove it: `toJson` and `decode` have one form for each type, so build any other from maps and read it with `Json.parse`"
)

// serialisationHint says what to write for an annotation by which a library would change a value's JSON. Ignoring one
// would lose data without a word. The hint is empty for any other annotation.
func serialisationHint(qualified string, called bool) string {
	switch name := qualified[strings.LastIndexByte(qualified, '.')+1:]; name {
	case "SerialName", "SerializedName", "JsonProperty", "JsonbProperty", "JSONField", "JsonNames", "JsonAlias", "JsonNaming", "Json":
		return renameHint
	case "Transient", "JsonIgnore", "JsonbTransient", "Expose":
		return omitHint
	case "Required", "EncodeDefault", "Contextual", "Polymorphic", "Serializer", "UseSerializers":
		return serialiseHint
	case "JsonClass":
	default:
		if strings.HasPrefix(name, "Json") || name == "Serializable" && called {
			return serialiseHint
		}
	}
	return ""
}
