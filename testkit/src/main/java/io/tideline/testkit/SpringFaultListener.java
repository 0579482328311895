package io.tideline.testkit;

import java.util.Optional;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestExecutionListener;

/**
 * Fails a test in which a node has stopped by itself, since Spring only logs what a close throws, and keeps Spring's context
 * cache from handing one test class's faults to the next. Named in {@code spring.factories}.
 */
final class SpringFaultListener implements TestExecutionListener {
    @Override
    public void afterTestMethod(TestContext test) {
        clusterOf(test).ifPresent(TestCluster::reportCrash);
    }

    @Override
    public void afterTestClass(TestContext test) {
        clusterOf(test).filter(cluster -> !cluster.isFreeOfFaults()).ifPresent(cluster -> {
            try {
                cluster.reportCrash();
            } finally {
                // Else the application's clients would wait out their timeouts on silent links as they close.
                cluster.healIfOpen();
                test.markApplicationContextDirty(DirtiesContext.HierarchyMode.EXHAUSTIVE);
            }
        });
    }

    private static Optional<TestCluster> clusterOf(TestContext test) {
        return test.hasApplicationContext() && test.getApplicationContext().containsBean(SpringClusterCustomizer.BEAN)
                ? Optional.of(test.getApplicationContext().getBean(SpringClusterCustomizer.BEAN, TestCluster.class))
                : Optional.empty();
    }
}
