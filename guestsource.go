package effc

import "embed"

// guestSource is what the toolchain builds the runtime from, so that an installed effc needs no checkout.
//
//go:embed go.mod go.sum guest
var guestSource embed.FS
