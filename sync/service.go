package sync

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"graphsync/internal/config"
)

// Service answers questions for as long as a program runs. Unlike a [Session], it follows changes to the settings
// file, and gives up on a server that is away after two seconds. It is safe for concurrent use.
type Service struct {
	mu      sync.Mutex // guards what follows
	engine  *Engine
	session *sharedSession
	closing sync.WaitGroup
}

// sharedSession is closed once it has been replaced and its last user is done.
type sharedSession struct {
	*Session
	users sync.WaitGroup
}

// Service returns a service that starts with the engine's settings. It connects when a question first needs to.
func (e *Engine) Service() *Service { return &Service{engine: e} }

// Ask runs a question, which must only read.
func (s *Service) Ask(question func(*Engine) error) error {
	session, err := s.current()
	if err != nil {
		return err
	}
	defer session.users.Done()
	return question(session.Engine)
}

func (s *Service) current() (*sharedSession, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	today, err := s.engine.reopen()
	if errors.Is(err, errSettingsUnsettled) {
		today, err = s.engine, nil
	}
	if err == nil && (today != s.engine || s.session == nil) {
		var session *Session
		if session, err = today.Session(); err == nil {
			s.retire()
			session.kept.forQuestions = true
			s.engine, s.session = today, &sharedSession{Session: session}
		}
	}
	if err != nil {
		// The fault is not the asker's, so it is no UsageError.
		return nil, fmt.Errorf("%w: %s", ErrUnavailable, err.Error())
	}
	s.session.users.Add(1)
	return s.session, nil
}

func (s *Service) retire() {
	if old := s.session; old != nil {
		s.closing.Go(func() {
			old.users.Wait()
			_ = old.Close() // a session that only reads has nothing to lose
		})
	}
	s.session = nil
}

// Close waits for the questions that are running, and ends the connections.
func (s *Service) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.retire()
	s.closing.Wait()
}

var errSettingsUnsettled = errors.New("the settings are being saved")

// settingsFiles lists the files that the settings are read from. The first need not exist.
func (e *Engine) settingsFiles() []string {
	files := []string{cmp.Or(e.settings.File, filepath.Join(e.settings.Dir, config.DefaultFile))}
	if e.settings.Corrections != "" {
		files = append(files, e.settings.Corrections)
	}
	for _, extractor := range e.settings.Extract {
		if extractor.PromptFile != "" {
			files = append(files, extractor.PromptFile)
		}
	}
	return files
}

// stampSettings returns what changes with those files. One that is half saved could lack its
// sources or its redactions, so it gives errSettingsUnsettled until they have all been still.
func (e *Engine) stampSettings() (stamp string, _ error) {
	for _, file := range e.settingsFiles() {
		var stat unix.Stat_t
		_ = unix.Stat(file, &stat) // a file that is missing has the zero values
		if time.Since(time.Unix(stat.Ctim.Unix())).Abs() < e.settings.Watch.Settle {
			return "", errSettingsUnsettled
		}
		stamp += fmt.Sprintln(stat.Ino, stat.Size, stat.Ctim)
	}
	return stamp, nil
}

// reopen returns an engine with the settings as they are now. That is e itself if they are known to be its own.
func (e *Engine) reopen() (*Engine, error) {
	stamp, err := e.stampSettings()
	if err != nil || stamp == e.settingsStamp {
		return e, err
	}
	options := e.options
	options.ConfigFile = e.settings.File // a file that has gone is an error, and not the defaults
	today, err := Open(options)
	if err != nil {
		return e, err
	}
	today.settingsStamp = stamp
	return today, nil
}
