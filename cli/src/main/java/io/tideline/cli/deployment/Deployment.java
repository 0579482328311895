package io.tideline.cli.deployment;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.tideline.broker.startup.StartupException;
import io.tideline.certificates.CertificateAuthority;
import io.tideline.certificates.PemException;
import io.tideline.cli.deployment.DeploymentSpec.Member;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Exit;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The folder that {@code cluster init} makes, locked while it is open. An operation that fails leaves it as it was. */
final class Deployment implements Closeable {
    /** A host's folder, and when the certificate in it expires. */
    record Issued(Member member, boolean voter, Path folder, Instant expiry) {}

    private final Path folder;
    private final FileChannel lock;
    private final DeploymentSpec spec;
    private final CertificateAuthority authority;

    private Deployment(Path folder, FileChannel lock) throws IOException {
        this.folder = folder;
        this.lock = lock;
        this.spec = DeploymentSpec.read(folder.resolve(DeploymentLayout.SPEC));
        try {
            this.authority = CertificateAuthority.read(
                    folder.resolve(DeploymentLayout.AUTHORITY_CERTIFICATE),
                    folder.resolve(DeploymentLayout.AUTHORITY_KEY));
        } catch (PemException unusable) {
            throw new StartupException(String.valueOf(unusable.getMessage()), unusable);
        }
    }

    static List<Issued> create(Path folder, DeploymentSpec spec, AdminLogin admin, Duration validity)
            throws IOException {
        requireUnused(folder);
        CertificateAuthority authority = CertificateAuthority.generate();
        String servers = spec.bootstrapServers(spec.ports().client());
        List<Issued> issued = new ArrayList<>();
        try (PrivateFiles files = new PrivateFiles()) {
            // First, so that of two commands on one folder the second fails before it has written anything.
            files.create(folder.resolve(DeploymentLayout.AUTHORITY_KEY), authority.key());
            files.create(folder.resolve(DeploymentLayout.AUTHORITY_CERTIFICATE), authority.certificate());
            files.create(folder.resolve(".gitignore"), "# This folder holds keys and a password.\n*\n");
            files.create(folder.resolve(DeploymentLayout.ADMIN), admin.clientFile(servers, folder.toRealPath()));
            files.create(
                    folder.resolve(DeploymentLayout.ADMIN_FOR_KAFKA),
                    admin.kafkaClientFile(servers, authority.certificate()));
            for (Member member : spec.members()) {
                issued.add(issue(files, folder, spec, member, authority, validity));
            }
            // Last, so that no later command builds on a folder that was left half written.
            files.create(folder.resolve(DeploymentLayout.SPEC), spec.toText());
            files.commit();
        }
        return issued;
    }

    /** Waits for any other command that has it open, as both might give out the same id. */
    static Deployment open(Path folder) throws IOException {
        for (String name : List.of(
                DeploymentLayout.SPEC, DeploymentLayout.AUTHORITY_CERTIFICATE, DeploymentLayout.AUTHORITY_KEY)) {
            if (Files.notExists(folder.resolve(name))) {
                throw new CommandFailure(
                        Exit.REFUSED,
                        "%s has no %s: give --dir the folder that 'tideline cluster init' made."
                                .formatted(folder, name));
            }
        }
        FileChannel lock =
                FileChannel.open(folder.resolve(DeploymentLayout.LOCK), Set.of(CREATE, WRITE), PrivateFiles.OWNER_ONLY);
        try {
            lock.lock();
            return new Deployment(folder, lock);
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    DeploymentSpec spec() {
        return spec;
    }

    Issued add(Member newcomer, Duration validity) throws IOException {
        DeploymentSpec grown = spec.with(newcomer);
        requireUnused(folder.resolve(newcomer.host().folderName()));
        try (PrivateFiles files = new PrivateFiles()) {
            Issued issued = issue(files, folder, grown, newcomer, authority, validity);
            files.replace(folder.resolve(DeploymentLayout.SPEC), grown.toText());
            files.commit();
            return issued;
        }
    }

    List<Issued> renew(List<Member> members, Duration validity) throws IOException {
        List<Issued> issued = new ArrayList<>();
        try (PrivateFiles files = new PrivateFiles()) {
            for (Member member : members) {
                issued.add(issue(files, folder, spec, member, authority, validity));
            }
            files.commit();
        }
        return issued;
    }

    /** Returns when the certificate expires. */
    Instant issueClient(String name, Path target, Duration validity) throws IOException {
        requireUnused(target);
        CertificateAuthority.Issued identity = authority.forClient(name, validity);
        try (PrivateFiles files = new PrivateFiles()) {
            files.create(target, ClientFiles.of(spec, identity));
            files.commit();
        }
        return identity.expiry();
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }

    /** An existing folder may have been edited, so it gets only a new key and certificate. */
    private static Issued issue(
            PrivateFiles files,
            Path parent,
            DeploymentSpec spec,
            Member member,
            CertificateAuthority authority,
            Duration validity)
            throws IOException {
        Path home = parent.resolve(member.host().folderName());
        CertificateAuthority.Issued identity = authority.forNode(spec.namesOf(member), validity);
        if (!Files.isDirectory(home) || isUnused(home)) {
            files.create(home, NodeFiles.of(spec, member, identity));
        } else {
            files.replace(home.resolve(NodeFiles.KEY), identity.key());
            files.replace(home.resolve(NodeFiles.CERTIFICATE), identity.certificate());
        }
        return new Issued(member, spec.isVoter(member), home, identity.expiry());
    }

    private static void requireUnused(Path path) throws IOException {
        if (!isUnused(path)) {
            throw new CommandFailure(
                    Exit.REFUSED, path + " exists, and is never overwritten: use a new folder, or move that one away.");
        }
    }

    private static boolean isUnused(Path path) throws IOException {
        if (!Files.isDirectory(path)) {
            return !Files.exists(path, NOFOLLOW_LINKS);
        }
        try (Stream<Path> entries = Files.list(path)) {
            return entries.findAny().isEmpty();
        }
    }
}
