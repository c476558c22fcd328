//go:build portable

package main

import "github.com/effc/effc/guest/portable"

func main() { portable.Main(program()) }
