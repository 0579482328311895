package io.tideline.testkit;

import java.util.Optional;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;

/** Starts a cluster when a parameter first asks for it, and closes it with the test or the class that owns it. */
final class ClusterExtension implements ParameterResolver, AfterEachCallback, AfterAllCallback {
    private static final ExtensionContext.Namespace NAMESPACE =
            ExtensionContext.Namespace.create(ClusterExtension.class);

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == TestCluster.class;
    }

    @Override
    public TestCluster resolveParameter(ParameterContext parameter, ExtensionContext context) {
        ExtensionContext annotated = context;
        while (annotationOn(annotated).isEmpty()) {
            annotated = annotated.getParent().orElseThrow();
        }
        TidelineTest wanted = annotationOn(annotated).orElseThrow();
        if (!wanted.shared() && context.getTestMethod().isEmpty()) {
            throw new ParameterResolutionException(
                    "Each test has a cluster of its own, so there is none for %s: take it in @BeforeEach, or set shared = true."
                            .formatted(parameter.getDeclaringExecutable().getName()));
        }
        ExtensionContext owner = wanted.shared() && annotated.getTestMethod().isEmpty() ? annotated : context;
        return owner.getStore(NAMESPACE)
                .getOrComputeIfAbsent(owner.getUniqueId(), unused -> start(wanted), TestCluster.class);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        closeOwnedBy(context);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        closeOwnedBy(context);
    }

    private static Optional<TidelineTest> annotationOn(ExtensionContext context) {
        return AnnotationSupport.findAnnotation(context.getElement(), TidelineTest.class);
    }

    private static TestCluster start(TidelineTest wanted) {
        return ClusterBuilder.ofAttributes(
                        wanted.nodes(), wanted.voters(), wanted.settings(), wanted.security(), wanted.users())
                .start();
    }

    /** Not left to the store, which closes what it holds in some versions of JUnit only. */
    private static void closeOwnedBy(ExtensionContext context) {
        TestCluster cluster = context.getStore(NAMESPACE).remove(context.getUniqueId(), TestCluster.class);
        if (cluster != null) {
            cluster.close();
        }
    }
}
