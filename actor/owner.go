package actor

import (
	"crypto/rand"
	"fmt"
	"os"
)

// NewOwner makes a name under which to hold leases: the machine's, the process's id, and a random part.
func NewOwner() string {
	machine, _ := os.Hostname() // the random part tells owners apart without it
	return fmt.Sprintf("%s:%d:%.8s", machine, os.Getpid(), rand.Text())
}
