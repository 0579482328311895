package io.tideline.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.mustachejava.DefaultMustacheFactory;
import com.github.mustachejava.MustacheFactory;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.tideline.broker.http.WebResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The console's files in the jar. Each is read when it is first needed. Safe for any thread. */
final class Templates {
    private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";
    private static final String SCRIPT = "text/javascript; charset=utf-8";
    private static final String STYLE = "text/css; charset=utf-8";

    private record Asset(String resource, String contentType) {}

    private static final Map<String, Asset> ASSETS = Map.of(
            "/assets/console.css", new Asset("console.css", STYLE),
            "/assets/console.js", new Asset("console.js", SCRIPT),
            "/assets/charts.js", new Asset("charts.js", SCRIPT),
            "/assets/icon.svg", new Asset("icon.svg", "image/svg+xml"),
            "/assets/uplot.css", new Asset(UPLOT + "uPlot.min.css", STYLE),
            "/assets/uplot.js", new Asset(UPLOT + "uPlot.iife.min.js", SCRIPT));

    private static final MustacheFactory FACTORY =
            new DefaultMustacheFactory(name -> new StringReader(new String(read(name), UTF_8)));

    private Templates() {}

    static String render(String template, Object model) {
        return FACTORY.compile(template + ".html")
                .execute(new StringWriter(), model)
                .toString();
    }

    static Optional<WebResponse> asset(String path) {
        return Optional.ofNullable(ASSETS.get(path))
                .map(asset -> WebResponse.of(HttpResponseStatus.OK, asset.contentType(), read(asset.resource()))
                        .with(HttpHeaderNames.CACHE_CONTROL, "max-age=60"));
    }

    private static byte[] read(String resource) {
        try (InputStream in = Objects.requireNonNull(Templates.class.getResourceAsStream(resource), resource)) {
            return in.readAllBytes();
        } catch (IOException damagedJar) {
            throw new UncheckedIOException(damagedJar);
        }
    }
}
