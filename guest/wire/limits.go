package wire

// The room for Go's own memory, beyond a run's budget.
const (
	dataMargin = 64 << 20
	// portableData is mostly one untouched buffer of Go's cryptography, which go-plugin links.
	portableData = 40 << 20
	// reservedSpace is more than the addresses that Go reserves as it starts, which are about 1.2 GiB.
	reservedSpace = 2 << 30
	// mostMemory is more than any machine has, and leaves room for sums.
	mostMemory = 1 << 46
)

// KernelLimits gives the limits that stand behind a budget of memory. data is for the memory that can be written.
// Linux checks that only before a mapping replaces one of the same size, which is how Go grows its heap, so a single
// request could pass it by any amount. space, which is for all addresses, bounds that.
func KernelLimits(memory int64, portable bool) (data, space uint64) {
	data = uint64(2*min(memory, mostMemory) + dataMargin)
	if portable {
		data += portableData
	}
	return data, data + reservedSpace
}
