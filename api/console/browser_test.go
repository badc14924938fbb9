package console_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "a directory to save a picture of each page in")

// patience bounds a wait for something that normally takes milliseconds.
const patience = time.Minute

const windowWidth, windowHeight = 1360, 860

// tab is a headless browser with one page.
type tab struct {
	t    *testing.T
	ctx  context.Context
	base string
}

// newTab starts a browser. The test fails on any uncaught exception or breach of the content security policy.
func newTab(t *testing.T, link string) *tab {
	t.Helper()
	var program string
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil && program == "" {
			program = path
		}
	}
	if program == "" {
		t.Skip("the console's tests need chromium on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(patience), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator)
	base, _, _ := strings.Cut(link, "#")
	b := &tab{t, ctx, base}
	must(t, chromedp.Do(ctx, chromedp.EmulateViewport(windowWidth, windowHeight)))

	messages, heard := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(heard)
		for message, err := range messages {
			if text := message.String(); err == nil && (message.IsException() || strings.Contains(text, "Content Security Policy")) {
				t.Errorf("the page reports: %s", text)
			}
		}
	}()
	t.Cleanup(func() {
		stop()
		stopAllocator()
		<-heard
	})
	return b
}

// in returns the tab for use in a subtest.
func (b *tab) in(t *testing.T) *tab { return &tab{t, b.ctx, b.base} }

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must(b.t, chromedp.Do(ctx, steps...))
}

func (b *tab) eval(script string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")"))
	must(b.t, err)
	return value
}

func (b *tab) visit(page ...any) {
	b.t.Helper()
	b.eval(fmt.Sprintf("location.hash = %q", "#/"+fmt.Sprint(page...)))
}

func (b *tab) await(what string, holds func() bool) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(30 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("waited in vain for %s on:\n%s", what, b.eval("document.body.innerText"))
		}
	}
}

// matching is a script for the visible elements of a selector that hold a text.
func matching(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].filter((e) => e.checkVisibility() && e.textContent.includes(%q))", selector, text)
}

// see waits until each text is shown in an element of the selector.
func (b *tab) see(selector string, texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.await(selector+" with "+text, func() bool { return b.eval(matching(selector, text)+".length") != "0" })
	}
}

func (b *tab) count(selector string, want int) {
	b.t.Helper()
	b.await(fmt.Sprint(want, " of ", selector), func() bool { return b.eval(matching(selector, "")+".length") == fmt.Sprint(want) })
}

// click finds and clicks in one script, since a live page may be drawn again between two.
func (b *tab) click(selector, text string) {
	b.t.Helper()
	b.await(selector+" with "+text, func() bool {
		return b.eval(matching(selector, text)+".some((e) => !e.disabled && (e.click(), true))") == "true"
	})
}

func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.see(selector, "")
	b.eval(fmt.Sprintf("document.querySelector(%q).value = ''", selector))
	b.do(chromedp.SendKeys(chromedp.CSS(selector), text))
}

func (b *tab) photograph(name string) {
	b.t.Helper()
	if *screenshots == "" {
		return
	}
	b.eval("document.getElementById('toasts').replaceChildren()")
	// The sidebar is as tall as the window, so the window is made as tall as the page.
	var width, height int64
	_, err := fmt.Sscan(b.eval(`innerWidth + " " + document.documentElement.scrollHeight`), &width, &height)
	must(b.t, err)
	b.do(chromedp.EmulateViewport(width, height))
	defer b.do(chromedp.EmulateViewport(windowWidth, windowHeight))
	picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
	must(b.t, err)
	must(b.t, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600))
}
