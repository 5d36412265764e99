package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"
)

// requireTLS makes a certificate authority in dir and has it sign a certificate for loopback. It returns the
// authority's certificate file, and the settings under which the server speaks nothing but TLS.
func requireTLS(dir string) (caFile string, settings map[string]string, err error) {
	caKey, caErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err := errors.Join(caErr, err); err != nil {
		return "", nil, err
	}
	from, until := time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	ca := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "graph-sync test authority"},
		NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign,
	}
	leaf := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "localhost"},
		NotBefore: from, NotAfter: until,
		DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	caDER, caErr := x509.CreateCertificate(rand.Reader, ca, ca, caKey.Public(), caKey)
	leafDER, leafErr := x509.CreateCertificate(rand.Reader, leaf, ca, key.Public(), caKey)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(caErr, leafErr, keyErr); err != nil {
		return "", nil, err
	}

	write := func(name, kind string, der []byte) error {
		return os.WriteFile(filepath.Join(dir, name), pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600)
	}
	settings = map[string]string{
		"server.bolt.tls_level":               "REQUIRED",
		"dbms.ssl.policy.bolt.enabled":        "true",
		"dbms.ssl.policy.bolt.base_directory": dir,
		"dbms.ssl.policy.bolt.client_auth":    "NONE",
	}
	return filepath.Join(dir, "ca.pem"), settings, errors.Join(
		write("ca.pem", "CERTIFICATE", caDER),
		write("public.crt", "CERTIFICATE", leafDER),
		write("private.key", "PRIVATE KEY", keyDER),
	)
}
