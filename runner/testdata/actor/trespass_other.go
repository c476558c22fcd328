//go:build !linux

package main

import "github.com/effc/effc/guest"

func trespass(string) guest.Value { return guest.Unit() }
