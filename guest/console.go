package guest

import "github.com/effc/effc/guest/wire"

// bytesPerCopyUnit is how many bytes cross to or from the host for one unit of fuel.
const bytesPerCopyUnit = 8

// noteCost is the fuel for a line of a trace, which is sent at once.
const noteCost = 100

var console struct {
	spool *wire.Spool
	// shared says that the host can read the spool after a crash. If it cannot, output must not wait there.
	shared bool
	// posted counts the bytes that have been put in frames.
	posted int64
}

// Write performs console.write.
func Write(text *String) {
	all := text.UTF8()
	Pay(1 + int64(len(all))/bytesPerCopyUnit)
	room := host.start.Output - console.spool.Written
	if int64(len(all)) > room {
		spoolOutput(wire.Clip(all, int(room)))
		Exhaust(wire.BudgetOutput)
	}
	spoolOutput(all)
}

func spoolOutput(text string) {
	for spool := console.spool; text != ""; {
		n := copy(spool.Ring[spool.Written%wire.MaxText:], text)
		spool.Written += int64(n)
		text = text[n:]
		if spool.Written%wire.MaxText == 0 || !console.shared {
			flush()
		}
	}
}

func postOutput() {
	if text, _ := console.spool.Since(console.posted); len(text) > 0 {
		host.lastFrame = len(host.outbox)
		host.outbox = wire.Append(host.outbox, wire.KindOutput, 0, wire.Raw(text))
		console.posted = console.spool.Written
	}
}

// Note sends a line for effc run --trace.
func Note(text *String) {
	line := wire.Clip(text.UTF8(), wire.MaxText)
	Pay(noteCost + int64(len(line))/bytesPerCopyUnit)
	post(wire.KindNote, 0, wire.Raw(line))
	flush()
}
