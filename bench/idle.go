package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/effc/effc"
	"github.com/effc/effc/internal/census"
)

// idler is an effect that measures the guest while it waits for the answer. It needs Linux's /proc.
type idler struct{ privateBytes float64 }

var anonymous = regexp.MustCompile(`Anonymous: +(\d+) kB`)

func (i *idler) effect() effc.Handler {
	return effc.Effect("idle", effc.Op("measure", func(context.Context, struct{}) (bool, error) {
		return true, i.measure()
	}, effc.ReadOnly()))
}

func (i *idler) measure() error {
	children := census.Children(os.Getpid())
	if len(children) != 1 {
		return fmt.Errorf("found %d child processes, not one", len(children))
	}
	rollup, err := os.ReadFile(filepath.Join("/proc", strconv.Itoa(children[0]), "smaps_rollup"))
	match := anonymous.FindSubmatch(rollup)
	if match == nil {
		return errors.Join(err, errors.New("the guest's memory is not listed"))
	}
	kibibytes, err := strconv.ParseFloat(string(match[1]), 64)
	i.privateBytes = kibibytes * 1024
	return err
}

func (b *bench) idleMemory() error {
	const most = 0.6
	program, err := b.host.Compile(context.Background(), "idle.effc", []byte("@import(\"idle\")\nidle.measure()"))
	if err != nil {
		return err
	}
	if _, err := running(program, nil)(); err != nil {
		return err
	}
	megabytes := b.idle.privateBytes / 1e6
	row("Private memory of an idle guest", fmt.Sprintf("%.2f MB", megabytes), "", "", fmt.Sprint(most, " MB"), verdict(megabytes, most))
	return nil
}
