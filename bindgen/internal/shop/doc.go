// Package shop is what bindgen writes for shop.effc. Its tests show that such code compiles and serves a script.
package shop

//go:generate go run ../../../cmd/effc bindgen shop.effc --package shop -o shop.go
