package io.tideline.architecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;

/** The main classes of all modules, read once. */
final class Product {
    static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            // The test kit's jar has a relocated copy of the server and its libraries.
            .withImportOption(location -> !location.contains("/io/tideline/shaded/"))
            .importPackages("io.tideline");

    private Product() {}
}
