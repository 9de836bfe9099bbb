// Package xnu reads what the macOS kernel says of a process. It makes no system
// call itself, so that it is tested on any system. The layouts are those of <sys/proc_info.h>.
package xnu

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
)

// Two values of a process's p_stat, and a bit of its p_flag.
const (
	Stopped = 4
	Zombie  = 5
	Exiting = 0x2000
)

// CommandLine reads the sysctl kern.procargs2: the number of arguments, the program's
// path padded with NULs, the arguments, the environment, and notes for the loader.
func CommandLine(raw []byte) (args, env []string) {
	const header = 4
	if len(raw) <= header {
		return nil, nil
	}
	count, text := int(binary.LittleEndian.Uint32(raw)), string(raw[header:])
	_, text, _ = strings.Cut(text, "\x00")
	words := strings.Split(strings.TrimLeft(text, "\x00"), "\x00")
	// What follows the last NUL is nothing, or a word that was cut short.
	words = words[:len(words)-1]
	count = min(count, len(words))
	for _, entry := range words[count:] {
		// A program that sets its title leaves blanks where its arguments were.
		if entry == "" && env == nil {
			continue
		}
		if name, _, _ := strings.Cut(entry, "="); name == "" || name == "ptr_munge" || name == "pfz" {
			break
		}
		env = append(env, entry)
	}
	args = words[:count]
	for len(args) > 0 && args[len(args)-1] == "" {
		args = args[:len(args)-1]
	}
	return slices.Clip(args), env
}

// Kernel is the system call proc_info. It returns how many bytes it wrote, or needs when given none, and 0 for a failure.
type Kernel func(call, pid, flavor, arg int, buf []byte) int

const (
	callProcess, callDescriptor = 2, 3

	flavorDescriptors = 1 // PROC_PIDLISTFDS
	flavorFolders     = 9 // PROC_PIDVNODEPATHINFO
	flavorPath        = 2 // PROC_PIDFDVNODEPATHINFO

	typeVnode = 1

	sizeDescriptor = 8   // proc_fdinfo
	sizeFileInfo   = 24  // proc_fileinfo
	sizeVnodeInfo  = 152 // vnode_info
	sizePath       = 1024
)

// path returns the path at an offset of an answer that must have its full size.
func (k Kernel) path(call, pid, flavor, arg, offset, size int) string {
	buf := make([]byte, size)
	if k(call, pid, flavor, arg, buf) != size {
		return ""
	}
	path, _, _ := bytes.Cut(buf[offset:offset+sizePath], []byte{0})
	return string(path)
}

// Dir returns a process's working folder, which the kernel tells together with its root.
func (k Kernel) Dir(pid int) string {
	return k.path(callProcess, pid, flavorFolders, 0, sizeVnodeInfo, 2*(sizeVnodeInfo+sizePath))
}

// File returns the path behind a descriptor, or "" for one that is no file.
func (k Kernel) File(pid, fd int) string {
	const offset = sizeFileInfo + sizeVnodeInfo
	return k.path(callDescriptor, pid, flavorPath, fd, offset, offset+sizePath)
}

// OpenFiles returns the paths behind a process's descriptors. A pipe or socket is "other", which no path is.
func (k Kernel) OpenFiles(pid int) map[int]string {
	// Room for those that it opens in between.
	buf := make([]byte, k(callProcess, pid, flavorDescriptors, 0, nil)+64*sizeDescriptor)
	n := k(callProcess, pid, flavorDescriptors, 0, buf)
	files := map[int]string{}
	for entry := range slices.Chunk(buf[:n-n%sizeDescriptor], sizeDescriptor) {
		fd := int(binary.LittleEndian.Uint32(entry))
		if binary.LittleEndian.Uint32(entry[4:]) != typeVnode {
			files[fd] = "other"
		} else if path := k.File(pid, fd); path != "" {
			files[fd] = path
		}
	}
	return files
}
