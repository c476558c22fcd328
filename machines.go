package effc

import (
	"fmt"
	"strings"

	"github.com/effc/effc/effects"
	"github.com/effc/effc/internal/labelstore"
)

// OneOfManyMachines is for a host whose files or stores other machines may read. The labels of stored data are kept in
// the state directory, where those would not see them. So a call that would store labelled data is denied.
func OneOfManyMachines() HostOption {
	return hostOption(func(c *hostConfig) { c.amongMachines = true })
}

// unsharedLabels is the memory of one machine among many.
type unsharedLabels struct{ labelstore.Memory }

func (u unsharedLabels) Remember(place effects.Place, labels Labels) error {
	if place.Volatile {
		return u.Memory.Remember(place, labels)
	}
	return &Denied{Reason: fmt.Sprintf("data that is labelled %s cannot be stored, since other machines would read it without its labels",
		strings.Join(labels, ", "))}
}
