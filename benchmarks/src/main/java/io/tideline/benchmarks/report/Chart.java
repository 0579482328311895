package io.tideline.benchmarks.report;

import java.util.List;
import java.util.Locale;

/** Draws as SVG how many times better than Kafka's each figure is, beside its target. */
final class Chart {
    private static final int LABELS_END = 380;
    private static final int PARITY = 480;
    private static final int TOP = 40;
    private static final int ROW_HEIGHT = 26;
    private static final int PIXELS_PER_DOUBLING = 80;

    record Bar(String label, double timesBetter, double target) {}

    private Chart() {}

    static String of(List<Bar> bars) {
        int bottom = TOP + ROW_HEIGHT * bars.size();
        StringBuilder svg = new StringBuilder(String.format(Locale.ROOT, """
        <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 %d" font-family="sans-serif" font-size="13">
        <rect width="100%%" height="100%%" fill="white"/>
        <text x="12" y="24" font-weight="bold">Times better than the better Kafka without fsync. A black tick is the target.</text>
        """, bottom + 28));
        for (int times = 1; times <= 16; times *= 2) {
            svg.append(String.format(Locale.ROOT, """
        <path d="M%1$.0f %2$dV%3$d" stroke="#ccc"/><text x="%1$.0f" y="%4$d" text-anchor="middle">%5$d</text>
        """, xOf(times), TOP, bottom, bottom + 18, times));
        }
        for (int i = 0; i < bars.size(); i++) {
            Bar bar = bars.get(i);
            boolean met = bar.timesBetter() >= bar.target();
            svg.append(String.format(
                    Locale.ROOT,
                    """
        <g transform="translate(0 %d)"><text x="%d" y="17" text-anchor="end">%s</text>
        <path d="M%d 13H%.0f" stroke="%s" stroke-width="16"/><path d="M%.0f 2v22" stroke="black" stroke-width="2"/>
        <text x="%.0f" y="17">%.1f%s</text></g>
        """,
                    TOP + i * ROW_HEIGHT,
                    LABELS_END,
                    bar.label(),
                    PARITY,
                    xOf(bar.timesBetter()),
                    met ? "#0b7285" : "#e8890c",
                    xOf(bar.target()),
                    xOf(Math.max(bar.timesBetter(), bar.target())) + 8,
                    bar.timesBetter(),
                    met ? "" : ", missed"));
        }
        return svg + "</svg>\n";
    }

    private static double xOf(double times) {
        return PARITY + PIXELS_PER_DOUBLING * Math.log(times) / Math.log(2);
    }
}
