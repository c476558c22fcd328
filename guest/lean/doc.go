// Package lean links a script into a plugin that holds no network or RPC code. It prints go-plugin's handshake and
// speaks frames over inherited pipes. Importing it confines the process. It works on Linux and macOS.
package lean
