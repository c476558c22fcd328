// Package audit holds only tests of the guest runtime, which the verifier trusts: that scripts can reach the kernel
// through it only to talk to their host and to exit, and that its results do not depend on the processor.
package audit
