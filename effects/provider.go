package effects

// Provider makes a handler from one entry of a contract's `handlers`. If the handler is an io.Closer, the host
// closes it.
type Provider func(Setup) (Handler, error)

// Setup is what a Provider has to go on.
type Setup struct {
	// Effect is the name that the handler's signature must have.
	Effect   string
	Settings Settings
	// Protected lists the host's own files and directories, which no script may read or change.
	Protected []string
	// Lock is the file that, if it exists, pins the operations that the handler imports. Empty means none.
	Lock string
	// Secrets knows those that the contract has read. A handler that learns its signature from elsewhere scrubs it
	// with them. It may be nil.
	Secrets *Scrubber
	// Inert says that only the handler's signature is wanted, and that the settings may be a stranger's. The provider
	// must start no program and reach no server.
	Inert bool
}

// Settings is the part of a contract that configures one handler.
type Settings interface {
	// Decode fills the struct that into points to, by its json tags. Fields may be strings, booleans, int, int64,
	// float64, Size, time.Duration, json.RawMessage, and pointers, slices, structs and string-keyed maps of those.
	// An unknown key is an error. Any string may be written as a secret, which the host then scrubs from answers.
	Decode(into any) error
	// Path resolves a path that is relative to the contract's file.
	Path(relative string) string
	// Fault gives an error the contract's line for the setting that the keys lead to. A list's keys are "0", "1", ….
	Fault(err error, keys ...string) error
}

// Size is a number of bytes, which a contract may write as 16MiB.
type Size int64

// Secret is a setting that is scrubbed from answers, errors and evidence even if the contract writes it out.
type Secret string
