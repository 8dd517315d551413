// write-model-check SAMPLE NAMESPACE OUTPUT writes the sample's models, with a test that loads it into them.

#include <carob/Archiving/JSON.h>
#include <carob/Archiving/ModelGenerator.h>

#include <cstdio>

int main(int argc, char** argv) try {
    if (argc != 4)
        return 2;
    const std::string path = argv[1];
    const std::string name = argv[2];
    const carob::ModelSample sample{path, carob::Data::readFile(path)};
    std::string source = carob::generateModels({&sample, 1}, {.namespaceName = name});
    source.replace(0, source.find('\n'), "#include \"GeneratedModels/ModelCheck.h\"");
    source += "\nTEST(GeneratedModels, " + name + ") {\n    expectRoundTrip(" + carob::toJSON(path) + ", " +
              name + "::load);\n}\n";
    carob::Data(source).writeFile(argv[3]);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
