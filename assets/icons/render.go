//go:build ignore

// Render draws each icons/*.svg as PNG and ICO.
package main

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/png"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/fyne-io/oksvg"
	"github.com/srwiley/rasterx"
)

func main() {
	sources, err := filepath.Glob("icons/*.svg")
	check(err)
	for _, source := range sources {
		name := strings.TrimSuffix(source, ".svg")
		sizes := []int{16, 24, 32, 48, 64}
		if filepath.Base(name) == "app" {
			sizes = append(sizes, 256)
		}
		check(os.WriteFile(name+".png", draw(source, sizes[len(sizes)-1]), 0o644))
		check(os.WriteFile(name+".ico", ico(source, sizes), 0o644))
	}
}

func draw(source string, size int) []byte {
	icon, err := oksvg.ReadIcon(source)
	check(err)
	icon.SetTarget(0, 0, float64(size), float64(size))
	for i := range icon.SVGPaths {
		icon.SVGPaths[i].LineWidth *= float64(size) / icon.ViewBox.W // oksvg does not scale strokes
	}
	img := image.NewRGBA(image.Rect(0, 0, size, size))
	icon.Draw(rasterx.NewDasher(size, size, rasterx.NewScannerGV(size, size, img, img.Bounds())), 1)
	var out bytes.Buffer
	check(png.Encode(&out, img))
	return out.Bytes()
}

func ico(source string, sizes []int) []byte {
	type entry struct {
		Width, Height, Colours, _ uint8
		Planes, Bits              uint16
		Length, Offset            uint32
	}
	var head, images bytes.Buffer
	check(binary.Write(&head, binary.LittleEndian, []uint16{0, 1, uint16(len(sizes))}))
	for _, size := range sizes {
		data := draw(source, size)
		check(binary.Write(&head, binary.LittleEndian, entry{
			Width: uint8(size), Height: uint8(size), Planes: 1, Bits: 32, // 256 is written as 0
			Length: uint32(len(data)), Offset: uint32(6 + 16*len(sizes) + images.Len()),
		}))
		images.Write(data)
	}
	return append(head.Bytes(), images.Bytes()...)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
