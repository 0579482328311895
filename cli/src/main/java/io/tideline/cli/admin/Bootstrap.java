package io.tideline.cli.admin;

import io.tideline.protocol.Endpoint;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;

/** The {@code --bootstrap} option, to be mixed into a command. Its subcommands take the option too. */
public final class Bootstrap {
    private static final Endpoint DEFAULT = new Endpoint("127.0.0.1", 9092);

    @Option(
            names = "--bootstrap",
            paramLabel = "HOST:PORT",
            split = ",",
            converter = AddressSyntax.class,
            scope = ScopeType.INHERIT,
            description = "Client addresses of the cluster, tried in turn. Default: 127.0.0.1:9092.")
    private List<Endpoint> addresses = new ArrayList<>();

    /** Nothing is dialled until the first call. */
    public ClusterConnection connect() {
        return new ClusterConnection(addresses.isEmpty() ? List.of(DEFAULT) : addresses);
    }

    static final class AddressSyntax implements ITypeConverter<Endpoint> {
        private static final Pattern ADDRESS = Pattern.compile("(?:\\[([0-9a-fA-F:.]+)]|([\\w.-]+)):([0-9]{1,5})");
        private static final int MAX_PORT = 65_535;

        @Override
        public Endpoint convert(String text) {
            Matcher parts = ADDRESS.matcher(text.strip());
            int port = parts.matches() ? Integer.parseInt(parts.group(3)) : 0;
            if (port < 1 || port > MAX_PORT) {
                throw new TypeConversionException("'%s' is not a host and a port, such as %s".formatted(text, DEFAULT));
            }
            return new Endpoint(parts.group(parts.group(1) == null ? 2 : 1), port);
        }
    }
}
