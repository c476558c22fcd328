// Package blowups holds only tests: that no short script can make the compiler take long, or much memory.
package blowups
