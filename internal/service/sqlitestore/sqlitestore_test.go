package sqlitestore_test

import (
	"testing"

	"github.com/effc/effc/internal/service/sqlitestore"
	"github.com/effc/effc/internal/service/store"
	"github.com/effc/effc/internal/service/store/storetest"
)

func TestBackend(t *testing.T) {
	storetest.Run(t, func(t *testing.T) func() store.Backend {
		backend, err := sqlitestore.Open(t.TempDir(), sqlitestore.Options{Lease: storetest.Lease})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = backend.Close() })
		return func() store.Backend { return backend }
	})
}
