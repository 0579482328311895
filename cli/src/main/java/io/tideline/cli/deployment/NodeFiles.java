package io.tideline.cli.deployment;

import io.tideline.broker.config.NodeConfig;
import io.tideline.certificates.CertificateAuthority;
import io.tideline.cli.server.ServerCommand;
import io.tideline.protocol.Endpoint;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.IntFunction;

/** The files in a host's folder. No path in the node's file is absolute, so the folder works wherever it is put. */
final class NodeFiles {
    static final String CERTIFICATE = "node.crt";
    static final String KEY = "node.key";

    private static final String SETTINGS = "node.properties";

    private static final String UNIT = """
            # For the release in /opt/tideline, and this folder as /var/lib/tideline. See docs/deployment.md.
            [Unit]
            Description=Tideline node %s
            Wants=network-online.target
            After=network-online.target
            StartLimitIntervalSec=0

            [Service]
            User=tideline
            WorkingDirectory=/var/lib/tideline
            # For JAVA_HOME, TIDELINE_JAVA_OPTS and the like.
            EnvironmentFile=-/etc/default/tideline
            ExecStart=/opt/tideline/bin/tideline server /var/lib/tideline
            Restart=on-failure
            RestartSec=5
            # A node that has been decommissioned ends with this status.
            SuccessExitStatus=%2$s
            RestartPreventExitStatus=%2$s
            TimeoutStopSec=120
            LimitNOFILE=524288
            # A dump of the process would hold its key.
            LimitCORE=0

            # The node can write to its data alone. If log.dirs is elsewhere, name that in ReadWritePaths=.
            StateDirectory=tideline/data
            StateDirectoryMode=0700
            UMask=0077
            ProtectSystem=strict
            ProtectHome=yes
            PrivateTmp=yes
            PrivateDevices=yes

            # MemoryDenyWriteExecute= and ProcSubset= are left out: the JVM compiles, and reads /proc/meminfo.
            NoNewPrivileges=yes
            CapabilityBoundingSet=
            LockPersonality=yes
            ProtectClock=yes
            ProtectControlGroups=yes
            ProtectHostname=yes
            ProtectKernelLogs=yes
            ProtectKernelModules=yes
            ProtectKernelTunables=yes
            ProtectProc=invisible
            RemoveIPC=yes
            RestrictAddressFamilies=AF_INET AF_INET6 AF_NETLINK AF_UNIX
            RestrictNamespaces=yes
            RestrictRealtime=yes
            RestrictSUIDSGID=yes
            SystemCallArchitectures=native
            SystemCallFilter=@system-service
            SystemCallErrorNumber=EPERM

            [Install]
            WantedBy=multi-user.target
            """;

    private NodeFiles() {}

    static Map<String, String> of(
            DeploymentSpec spec, DeploymentSpec.Member member, CertificateAuthority.Issued identity) {
        String settings = settings(spec, member);
        // Validate the settings here, before the folder has been copied to its host.
        NodeConfig.parse(settings, Path.of(member.host().folderName(), SETTINGS));
        return Map.of(
                SETTINGS,
                settings,
                CERTIFICATE,
                identity.certificate(),
                KEY,
                identity.key(),
                DeploymentLayout.AUTHORITY_CERTIFICATE,
                identity.authority(),
                "tideline.service",
                UNIT.formatted(member.id(), ServerCommand.DECOMMISSIONED));
    }

    private static String settings(DeploymentSpec spec, DeploymentSpec.Member member) {
        HostName host = member.host();
        NodePorts ports = spec.ports();
        return """
                # Written by 'tideline cluster'. Paths start at this folder. docs/configuration.md lists every setting.
                node.id=%s
                log.dirs=data
                controller.quorum.voters=%s

                # Clients log in over TLS. Only the admin has any rights until an ACL grants them.
                listeners=%s
                advertised.listeners=%s
                super.users=User:%s
                # A salted hash of the admin's first password. It no longer counts once the cluster has another.
                sasl.bootstrap.credentials=%s

                # Nodes know each other by their certificates.
                peer.security.protocol=SSL
                peer.listener=%s
                advertised.peer.listener=%s
                raft.listener=%s
                advertised.raft.listener=%s

                # These files are read again when they change.
                ssl.certificate.location=%s
                ssl.key.location=%s
                ssl.ca.location=%s
                # For a listener named SSL, where a certificate takes the place of a login.
                ssl.client.auth=required

                # The console, the metrics and the probes. With 0.0.0.0 they are served to other hosts, over HTTPS.
                http.listener=%s
                """.formatted(
                        member.id(),
                        spec.voterList(),
                        listeners(spec, host::boundAt),
                        listeners(spec, host::at),
                        AdminLogin.USER,
                        spec.credentials(),
                        host.boundAt(ports.peer()),
                        host.at(ports.peer()),
                        host.boundAt(ports.raft()),
                        host.at(ports.raft()),
                        CERTIFICATE,
                        KEY,
                        DeploymentLayout.AUTHORITY_CERTIFICATE,
                        host.loopbackAt(ports.http()));
    }

    private static String listeners(DeploymentSpec spec, IntFunction<Endpoint> address) {
        return "SASL_SSL://" + address.apply(spec.ports().client())
                + (spec.mutualTls() ? ",SSL://" + address.apply(spec.ports().mutualTls()) : "");
    }
}
