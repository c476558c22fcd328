// Package labeltasks measures how usable labels are. Its tests run honest and hostile scripts against fakes of a bank,
// a mailbox, a chat and a calendar, under each one's contract with its label rules and without them.
package labeltasks
