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
}

// Entry is an entry point, whose parameters are filled by name from a run's input.
type Entry struct {
	Name   string  `json:"name"`
	Params []Field `json:"params,omitempty"`
}
