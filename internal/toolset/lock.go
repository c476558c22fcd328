package toolset

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/effc/effc/effects"
)

const lockVersion = 1

// Lock holds the tools of each effect, as they were when someone last looked at them.
type Lock map[string][]Tool

// ReadLock reads a lock file. The Lock is nil if there is no such file.
func ReadLock(path string) (Lock, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the lock file: %w", err)
	}
	// Every command pays for this, so the schemas stay slices of the text.
	text := strings.TrimPrefix(string(data), "\uFEFF")
	file := gjson.Parse(text)
	if !gjson.Valid(text) || file.Get("version").Int() != lockVersion {
		return nil, fmt.Errorf("%s is not a lock file that this effc can read; `effc lock` writes a new one", path)
	}
	lock := Lock{}
	for effect, entries := range file.Get("effects").ForEach {
		tools := []Tool{}
		for _, entry := range entries.ForEach {
			tools = append(tools, readEntry(entry))
		}
		lock[effect.Str] = tools
	}
	return lock, nil
}

func readEntry(entry gjson.Result) (tool Tool) {
	for key, value := range entry.ForEach {
		switch key.Str {
		case "name":
			tool.Name = value.Str
		case "description":
			tool.Description = value.Str
		case "read_only":
			tool.ReadOnly = value.Bool()
		case "input":
			tool.Input = value.Raw
		case "output":
			tool.Output = value.Raw
		}
	}
	return tool
}

func pinned(setup effects.Setup) (tools []Tool, locked bool, err error) {
	if setup.Lock == "" {
		return nil, false, nil
	}
	lock, err := ReadLock(setup.Lock)
	if lock == nil {
		return nil, false, err
	}
	if tools, locked = lock[setup.Effect]; !locked {
		err = fmt.Errorf("%s does not list the tools of %q; run `effc lock`", setup.Lock, setup.Effect)
	}
	return tools, locked, err
}

// Text is the lock as a file, with a line for each tool so that a change shows as one.
func (l Lock) Text() []byte {
	var sections []string
	for _, effect := range slices.Sorted(maps.Keys(l)) {
		entries := make([]string, len(l[effect]))
		for i, tool := range l[effect] {
			entries[i] = "\n  " + encode(struct {
				Name        string          `json:"name"`
				ReadOnly    bool            `json:"read_only,omitempty"`
				Description string          `json:"description,omitempty"`
				Input       json.RawMessage `json:"input,omitempty"`
				Output      json.RawMessage `json:"output,omitempty"`
			}{tool.Name, tool.ReadOnly, tool.Description, json.RawMessage(tool.Input), json.RawMessage(tool.Output)})
		}
		sections = append(sections, "\n "+encode(effect)+": ["+strings.Join(entries, ",")+"\n ]")
	}
	return fmt.Appendf(nil, "{\"version\": %d, \"effects\": {%s\n}}\n", lockVersion, strings.Join(sections, ","))
}

func encode(value any) string {
	line, _ := effects.JSONLine(value) // a tool's schemas were read as JSON
	return strings.TrimSpace(string(line))
}

// Changes says, a line for each tool, how the lock differs from an earlier one.
func (l Lock) Changes(earlier Lock) (lines []string) {
	for effect, tools := range l {
		for _, tool := range tools {
			name := effects.Qualify(effect, tool.Name)
			if was, found := find(earlier[effect], tool.Name); !found {
				lines = append(lines, "added "+name)
			} else if change := was.differs(tool); change != "" {
				lines = append(lines, "changed "+name+": "+change)
			} else if was.Description != tool.Description {
				lines = append(lines, "changed "+name+": its description")
			}
		}
	}
	for effect, tools := range earlier {
		for _, tool := range tools {
			if _, found := find(l[effect], tool.Name); !found {
				lines = append(lines, "removed "+effects.Qualify(effect, tool.Name))
			}
		}
	}
	slices.Sort(lines)
	return lines
}
