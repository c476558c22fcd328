package effc

import (
	"github.com/effc/effc/effects"
	"github.com/effc/effc/typecheck"
)

// Offer is what the checker knows of the host, for editors and other tools that call package typecheck themselves.
// Each operation's documentation has the contract's conditions, as in Describe.
func (h *Host) Offer() typecheck.Host {
	offer := h.offerUnder(h.policy)
	offer.Signatures = make([]Signature, len(h.signatures))
	for i, signature := range h.signatures {
		signature.Operations = append([]effects.Operation(nil), signature.Operations...)
		h.addConditions(signature)
		offer.Signatures[i] = signature
	}
	return offer
}
