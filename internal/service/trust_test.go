package service_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/effc/effc"
	"github.com/effc/effc/handlers/fs"
	"github.com/effc/effc/internal/service"
)

// machine gives a service a key and a state directory of its own.
func machine(dir string) setting { return func(c *service.Config) { c.StateDir = dir } }

func (r *rig) trust(dir string, signers ...*service.Tenant) {
	var lines string
	for _, signer := range signers {
		lines += signer.Signer() + "\n"
	}
	r.must(os.WriteFile(filepath.Join(dir, "trusted-signers"), []byte(lines), 0o600))
}

func (r *rig) under(contract string) setting {
	return func(c *service.Config) { c.Contract = r.contract(contract) }
}

func (r *rig) wantError(run *service.Run, part string) {
	r.Helper()
	if !strings.Contains(*run.Error, part) {
		r.Fatalf("the error lacks %q: %s", part, *run.Error)
	}
}

func TestAWorkerRunsOnlyArtifactsOfSignersThatItTrusts(t *testing.T) {
	onBoth(t, func(r *rig) {
		dir := r.TempDir()
		server := r.start(relay)
		r.start(machine(dir))
		kept, err := server.Compile(r.ctx(), sources)
		r.must(err)
		request := call("write", "w")
		request.Sources, request.Artifact = nil, kept.ID
		r.wantError(r.run(server, request, effc.StatusUnverified), server.Signer())
		r.wantWrites()
		r.trust(dir, server)
		r.run(server, request, effc.StatusOK)

		signed, err := server.Download(r.ctx(), kept.ID)
		r.must(err)
		r.must(server.DeleteArtifact(r.ctx(), kept.ID))
		_, err = server.Submit(r.ctx(), request)
		r.refused(err, service.ErrNotFound)
		uploaded, err := server.Upload(r.ctx(), signed)
		r.equal([]any{uploaded.ID, err}, []any{kept.ID, nil})
		signed[len(signed)/2]++
		_, err = server.Upload(r.ctx(), signed)
		r.equal(effc.StatusOf(err), effc.StatusUnverified)
	})
}

func TestAWorkerResumesOnlyJournalsOfSignersThatItTrusts(t *testing.T) {
	onBoth(t, func(r *rig) {
		dir := r.TempDir()
		first := r.start()
		refused, resumed := r.run(first, call("ask", "refused"), effc.StatusWaiting), r.run(first, call("ask", "resumed"), effc.StatusWaiting)
		r.must(first.Close())
		server, second := r.start(relay), r.start(machine(dir))
		r.ok(server.Approve(r.ctx(), refused.Pending[0].ID, "bo"))
		r.wantError(r.wait(server, refused.RunID, effc.StatusUnverified), "not trusted")

		r.trust(dir, server)
		r.ok(server.Approve(r.ctx(), resumed.Pending[0].ID, "bo"))
		r.wait(server, resumed.RunID, effc.StatusOK)
		r.wantWrites("resumed")
		_, err := second.Verify(r.ctx(), resumed.RunID)
		r.must(err)
		_, err = server.Verify(r.ctx(), resumed.RunID)
		r.equal(effc.StatusOf(err), effc.StatusUnverified)
	})
}

func TestARunKeepsToBothTheServersContractAndTheWorkers(t *testing.T) {
	onBoth(t, func(r *rig) {
		const rules = "auto_import: true\nallow: {world.*: {}, session.*: {}, world.write: {when: 'args.name != \"%\"'}}"
		elsewhere := func(c *service.Config) {
			c.Host = append(c.Host, effc.WithHandlers(effc.Effect("elsewhere", effc.Op("write", r.write))))
			c.Budget = map[string]string{"fuel": "100000"}
		}
		server := r.start(relay, elsewhere, r.under(strings.NewReplacer("%", "server", "allow: {", "allow: {elsewhere.*: {}, ").Replace(rules)))
		r.start(r.under(strings.Replace(rules, "%", "worker", 1)))
		r.run(server, call("write", "server"), effc.StatusDenied)
		r.run(server, call("write", "worker"), effc.StatusDenied)
		r.run(server, call("write", "neither"), effc.StatusOK)
		greedy := call("spin", "")
		greedy.Budget = map[string]string{"fuel": "9000000"}
		r.equal(r.run(server, greedy, effc.StatusExhausted).Usage.Fuel <= 100000, true)
		r.run(server, service.Request{Sources: []effc.Source{{Name: "x.effc", Text: []byte(`elsewhere.write("x")`)}}}, effc.StatusRejected)
		r.wantWrites("neither")
	})
}

func TestARevocationReachesEveryMachine(t *testing.T) {
	onJetStream(t, longLease, func(r *rig) {
		serverDir, workerDir := r.TempDir(), r.TempDir()
		server := r.start(relay, machine(serverDir))
		r.trust(serverDir, r.start(machine(workerDir)))
		r.trust(workerDir, server)
		held, err := server.Host().IssueLease(effc.LeaseTerms{Contract: r.contract(contractText), Expires: time.Now().Add(time.Hour)})
		r.must(err)
		request := call("pause", "p")
		request.Leases = []string{held.Token()}
		id := r.submit(server, request)
		r.untilAtGate("p", 1)
		r.must(server.Host().RevokeLease(held.Blocks()[0].ID))
		r.wantError(r.wait(server, id, effc.StatusDenied), "revoked")
		_, err = server.Submit(r.ctx(), request)
		r.equal(effc.StatusOf(err), effc.StatusDenied)
	})
}

func TestLabelledDataIsNotStoredWhereOtherMachinesMightReadIt(t *testing.T) {
	onBoth(t, func(r *rig) {
		contract := "auto_import: true\nhandlers: {fs: {fs: {mounts: {/out: {path: '" + r.TempDir() + "', write: true}}}}}\n" +
			"allow: {fs.write: {}, fs.exists: {gives: [private]}}"
		acme := r.start(r.under(contract), func(c *service.Config) { c.Host = append(c.Host, effc.WithProvider("fs", fs.Provide)) })
		run := r.ok(acme.Run(r.ctx(), service.Request{Sources: []effc.Source{
			{Name: "x.effc", Text: []byte(`fs.write("/out/plain", "x"); fs.write("/out/copy", fs.exists("/out/secret").toString())`)},
		}}))
		if !r.connect().Shared() {
			r.want(run, effc.StatusOK)
			return
		}
		r.wantError(r.want(run, effc.StatusDenied), "labelled private")
		r.equal(len(run.Writes), 1)
	})
}
