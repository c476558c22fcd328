package wire

// What go-plugin's handshake checks.
const (
	// Version is the version of the frames, which go-plugin calls the protocol version.
	Version     = 1
	CookieKey   = "EFFC_PLUGIN"
	CookieValue = "script"
	// LeanHandshake is the line that a lean guest prints. Its address is never dialled.
	LeanHandshake = "1|1|unix|inherited|netrpc\n"
)

// ProcessName is a guest's name in a list of processes.
const ProcessName = "effc-script"

// The files that a guest inherits on Unix.
const (
	// SpoolFile holds a Spool.
	SpoolFile = 3
	// FromHostFile and ToHostFile are the pipes that carry a lean guest's frames.
	FromHostFile = 4
	ToHostFile   = 5
)

// How a host reaches a portable guest: it dispenses PluginName over net/rpc, and calls ConnectMethod with a Connect.
const (
	PluginName    = "script"
	ConnectMethod = "Plugin.Connect"
)

// Connect asks a portable guest to dial a stream of go-plugin's broker, which then carries the frames.
type Connect struct {
	Stream uint32
	// Spooled says that the guest has inherited SpoolFile. Without it, each write of output is a frame.
	Spooled bool
}
