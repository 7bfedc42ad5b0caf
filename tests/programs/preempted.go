// A collection must preempt a goroutine that never calls anything. cgo makes the program dynamic.
package main

// static int one(void) { return 1; }
import "C"

import (
	"fmt"
	"runtime"
	"time"
)

var total uint64

func spin() {
	for {
		total = 3*total + 1
	}
}

func main() {
	go spin()
	for end := time.Now().Add(300 * time.Millisecond); time.Now().Before(end); {
		runtime.GC()
	}
	fmt.Println("done", C.one())
}
