//go:build !portable

package main

import "github.com/effc/effc/guest/lean"

func main() { lean.Main(program()) }
