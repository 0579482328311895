package io.tideline.testkit;

import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestExecutionListener;

/** Keeps Spring's context cache from handing one test class's faults to the next. Named in {@code spring.factories}. */
final class SpringFaultListener implements TestExecutionListener {
    @Override
    public void afterTestClass(TestContext test) {
        if (test.hasApplicationContext() && test.getApplicationContext().containsBean(SpringClusterCustomizer.BEAN)) {
            TestCluster cluster = test.getApplicationContext().getBean(SpringClusterCustomizer.BEAN, TestCluster.class);
            if (!cluster.isFreeOfFaults()) {
                // Else the application's clients would wait out their timeouts on silent links as they close.
                cluster.healIfOpen();
                test.markApplicationContextDirty(DirtiesContext.HierarchyMode.EXHAUSTIVE);
            }
        }
    }
}
