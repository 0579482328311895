package io.tideline.integration.monitoring;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.process.Checkout;
import io.tideline.harness.process.Programs;
import io.tideline.harness.process.Workspace;
import io.tideline.integration.fixture.Prerequisites;
import io.tideline.integration.fixture.Web;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.openqa.selenium.By;
import org.openqa.selenium.Cookie;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Debian's Chromium, headless. It can reach nothing but loopback. */
final class Browser implements AutoCloseable {
    /** A name that leads to loopback, and whose certificate is not checked. */
    static final String PROXY_HOST = "console.test";

    private final Workspace workspace;
    private final ChromeDriver driver;

    Browser() {
        Prerequisites.requireProgram("chromium");
        Prerequisites.requireProgram("chromedriver");
        workspace = Workspace.open("browser");
        ChromeOptions options = new ChromeOptions()
                .setBinary(pathOf("chromium"))
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--disable-dev-shm-usage",
                        "--disable-component-update",
                        "--no-proxy-server",
                        "--host-resolver-rules=MAP %s 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.*".formatted(PROXY_HOST),
                        "--ignore-certificate-errors",
                        "--window-size=1280,900",
                        "--user-data-dir=" + workspace.folder("profile"));
        if ("root".equals(System.getProperty("user.name"))) {
            // Its sandbox refuses to run as root.
            options.addArguments("--no-sandbox");
        }
        options.setCapability("goog:loggingPrefs", Map.of(LogType.BROWSER, "SEVERE"));
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(pathOf("chromedriver"))
                        .build(),
                options);
    }

    void open(ClusterNode node, String target) {
        open(Web.of(node).url(target));
    }

    void open(String url) {
        driver.get(url);
    }

    /** The path and query of the first link that has this in its text. */
    String linkOf(String label) {
        return (String) script(
                "return [...document.links].find(link => link.innerText.includes(arguments[0])).getAttribute('href')",
                label);
    }

    /** Unlike {@link #press}, it waits for the next page. */
    void follow(String label) {
        open(script("return location.origin") + linkOf(label));
    }

    void back() {
        driver.navigate().back();
    }

    void resize(int width, int height) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }

    Set<Cookie> cookies() {
        return driver.manage().getCookies();
    }

    /** In one step, since the live parts of a page are replaced at any moment. */
    List<String> texts(String selector) {
        return ((List<?>) script(
                        "return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility()).map(e => e.innerText.trim())",
                        selector))
                .stream().map(String.class::cast).toList();
    }

    void await(String selector, String text) {
        waitFor(selector + " to show " + text)
                .until(() -> texts(selector), shown -> shown.stream().anyMatch(one -> one.contains(text)));
    }

    void awaitExactly(String selector, String... texts) {
        waitFor(selector + " to show " + List.of(texts))
                .untilAsserted(() -> assertThat(texts(selector)).containsExactly(texts));
    }

    Object script(String script, Object... arguments) {
        return driver.executeScript(script, arguments);
    }

    void type(String field, CharSequence... keys) {
        driver.findElement(By.name(field)).sendKeys(keys);
    }

    void retype(String field, String text) {
        driver.findElement(By.name(field)).clear();
        type(field, text);
    }

    /** Moves to a link or a button with the tab key, and presses enter. */
    void press(String label) {
        for (int tabs = 0; !label.equals(script("return document.activeElement.innerText")); tabs++) {
            assertThat(tabs).as("presses of tab to reach '%s'", label).isLessThan(60);
            new Actions(driver).sendKeys(Keys.TAB).perform();
        }
        new Actions(driver).sendKeys(Keys.ENTER).perform();
    }

    /** Errors in scripts and breaches of the security policy, since the last call. */
    List<String> faults() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .filter(line -> !line.contains("Failed to load resource"))
                .toList();
    }

    /** For whoever changes the pages to look at. */
    void screenshot(String name) throws IOException {
        Path folder = Files.createDirectories(Checkout.root().resolve("integration-tests/target/screenshots"));
        Files.write(folder.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        try (workspace) {
            driver.quit();
            workspace.discardLogs();
        }
    }

    private static File pathOf(String program) {
        return new File(Programs.run("sh", "-c", "command -v " + program).strip());
    }
}
