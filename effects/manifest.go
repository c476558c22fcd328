package effects

// ManifestVersion is the version of the stored form of a Manifest.
const ManifestVersion = 1

// ConsoleWrite is the operation behind print and println, which every contract grants.
const ConsoleWrite = "console.write"

// Manifest is all that a compiled script may ask of its host.
type Manifest struct {
	Version int `json:"version"`
	// Effects holds the sorted "effect.operation" names left in the rows of the entry points.
	Effects []string `json:"effects"`
	// Signatures holds the host's declarations of those operations, as the script was built against them.
	Signatures []Signature `json:"signatures,omitempty"`
	// Entries lists the entry points. The first is the default one, named "main".
	Entries []Entry `json:"entries"`
	// Types defines the named types of the entry points' parameters.
	Types []Definition `json:"types,omitempty"`
	// Flow is what was proved about labels, if the contract had any. Under other rules the script is checked again.
	Flow *FlowProof `json:"flow,omitempty"`
	// Actor is set if the script was compiled as an actor.
	Actor *ActorManifest `json:"actor,omitempty"`
}

// ActorManifest is what an actor's program offers, and what it keeps.
type ActorManifest struct {
	// Calls has an operation for each entry point that can be called. A result whose type is not exact is Json.
	Calls Signature `json:"calls"`
	// Places says where each of them is declared.
	Places map[string]SourcePlace `json:"places,omitempty"`
	// Stored names the variables and objects whose values are kept. The others are computed again by each process.
	Stored []string `json:"stored,omitempty"`
}

// SourcePlace is a range of bytes in one of a script's files.
type SourcePlace struct {
	File  string `json:"file"`
	Start int    `json:"start"`
	End   int    `json:"end"`
}

// Entry is an entry point, whose parameters are filled by name from a run's input.
type Entry struct {
	Name   string  `json:"name"`
	Params []Field `json:"params,omitempty"`
}
