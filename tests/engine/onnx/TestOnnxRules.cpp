#include "engine/shapes/RuleTable.h"
#include "tests/support/Dialects.h"
#include "tests/support/Files.h"
#include "tests/support/ShapeText.h"
#include "tests/support/Suite.h"

using namespace twinscope;
using namespace twinscope::testing;

class TestOnnxRules : public QObject {
    Q_OBJECT

    static void addMath()
    {
        addCalls({
            {"Constant value=[2,3]", "{2,3}"},
            {"ConstantOfShape {N,3}", "[N,3]"},
            {"ConstantOfShape value=int64{7} {2}", "{7,7}"},
            {"Range 2 11 3", "{2,5,8}"},
            {"Range float32<>{0.1} 3.0 0.1", "[op_0]"},
            {"Add [N,1,4] [T,1]", "[N,T,4]"},
            {"Add@6 broadcast=1 axis=1 [N,3,H,W] [3]", "[N,3,H,W]"},
            {"Mul {N,4} {2,T}", "{2*N,4*T}"},
            {"Div {-7,7} 2", "{-3,3}"},
            {"Mod {-7} 3", "{2}"},
            {"Mod fmod=1 {-7} 3", "{-1}"},
            {"Equal {N,-1} -1", "{0,1}"},
            {"Where bool{0,1} {N,N} 1", "{1,N}"},
            {"Clip {9,-4} 0 5", "{5,0}"},
            {"Cast to=6 {N}", "{N}"},
            {"ReduceSum@11 axes=[1] [N,T,4]", "[N,1,4]"},
            {"ReduceMean keepdims=0 [N,T,4] {-1}", "[N,T]"},
            {"ReduceMax [N,T]", "[1,1]"},
            {"ReduceMax noop_with_empty_axes=1 [N,T]", "[N,T]"},
            {"ReduceProd keepdims=0 {N,6}", "6*N"},
            {"ArgMax keepdims=0 [N,T]", "[T]"},
            {"TopK@1 k=3 [N,T] -> 2", "[N,3] [N,3]"},
            {"TopK axis=0 [N,T] {K} -> 2", "[K,T] [K,T]"},
            {"Softmax@11 axis=1 [N]", "[N]"},
            {"MatMul [B,1,T,4] [H,4,5]", "[B,H,T,5]"},
            {"Gemm transB=1 [N,4] [5,4] [5]", "[N,5]"},
            {"Gemm@6 [N,4,1,1] [4,5] [5]", "[N,5]"},
            {"Einsum equation=\"bij,bjk->bki\" [B,2,3] [B,3,4]", "[B,4,2]"},
            {"Det [B,3,3]", "[B]"},
            {"com.microsoft::FusedMatMul transBatchA=1 transB=1 [5,B,3,4] [B,3,7,4]", "[B,3,5,7]"},
            {"com.microsoft::MatMulNBits K=32 N=5 [B,T,32] [5,1,16]", "[B,T,5]"},
        });
    }

    static void addLayout()
    {
        addCalls({
            {"Shape start=1 end=-1 [N,3,H,W]", "{3,H}"},
            {"Shape start=9 [N,3]", "[0]"},
            {"Size [N,3]", "3*N"},
            {"Reshape [N,T,12] {0,0,3,-1}", "[N,T,3,4]"},
            {"Reshape allowzero=1 [0,3] {3,0}", "[3,0]"},
            {"Reshape@1 shape=[-1,4] [N,8]", "[2*N,4]"},
            {"Flatten axis=-1 [N,2,3]", "[2*N,3]"},
            {"Squeeze@11 axes=[1] [N,1,1]", "[N,1]"},
            {"Squeeze [2,1,3]", "[2,3]"},
            {"Squeeze [N,1]", "[*]"},
            {"Unsqueeze [N,3] {0,-1}", "[1,N,3,1]"},
            {"Transpose [N,3,4]", "[4,3,N]"},
            {"Expand [N,1,4] {1,T,1}", "[N,T,4]"},
            {"Tile [N,3] {2,T}", "[2*N,3*T]"},
            {"Tile@1 [N,3] 2 1", "[N,6]"},
            {"Concat axis=1 [N,past] [N,1]", "[N,past+1]"},
            {"Split@13 axis=1 [N,6] -> 2", "[N,3] [N,3]"},
            {"Split num_outputs=3 [7] -> 3", "[3] [3] [1]"},
            {"Split@11 split=[1,2] {N,T,4} -> 2", "{N} {T,4}"},
            {"Slice@9 starts=[1] ends=[9223372036854775807] axes=[1] [N,T]", "[N,T-1]"},
            {"Slice [N,6] {0,0} {1000000000,4}", "[N,4]"},
            {"Slice [N] {1} {999999999}", "[N-1]"},
            {"Slice [2000000000] {0} {1000000000}", "[1000000000]"},
            {"Slice {N,3,H} {-1} {-9223372036854775807} {0} {-1}", "{H,3,N}"},
            {"Slice [5] {-9} {-9} {0} {-1}", "[1]"},
            {"Slice [5] {3} {9223372036854775807} {0} {-1}", "[4]"},
            {"Slice [N,T] {0} {?} {1}", "[N,op_1]"},
            {"Pad@2 pads=[0,1,0,2] [N,T]", "[N,T+3]"},
            {"Pad [N,T] {P,-1} _ {-1}", "[N,T+P-1]"},
            {"Pad {4,5} {0,2}", "{4,5,0,0}"},
            {"DepthToSpace blocksize=2 [N,12,H,W]", "[N,3,2*H,2*W]"},
            {"Gather {N,3,H} -1", "H"},
            {"Gather axis=1 [N,9,4] int64[A,B]", "[N,A,B,4]"},
            {"GatherND batch_dims=1 [B,9,4] int64[B,K,1]", "[B,K,4]"},
            {"OneHot axis=0 int64[N] 5.0 [2]", "[5,N]"},
            {"NonZero [N,3]", "[2,op_1]"},
            {"Compress axis=1 [N,3] bool{1,0,1}", "[N,2]"},
            {"Unique [N,2] -> 4", "[op_0] [op_0] [2*N] [op_0]"},
        });
    }

    static void addWindows()
    {
        addCalls({
            {"Conv strides=[2,2] pads=[1,0,1,0] [N,3,H,9] [8,3,3,3]", "[N,8,(H+1)//2,4]"},
            {"Conv group=2 auto_pad=SAME_UPPER strides=[3] [N,4,10] [6,2,5]", "[N,6,4]"},
            {"ConvTranspose group=2 strides=[2] output_padding=[1] [N,4,T] [4,3,3]", "[N,6,2*T+2]"},
            {"ConvTranspose output_shape=[10] strides=[2] [N,4,4] [4,3,3]", "[N,3,10]"},
            {"ConvTranspose auto_pad=SAME_UPPER strides=[4] [N,4,8] [4,3,3]", "[N,3,31]"},
            {"MaxPool kernel_shape=[3] strides=[2] ceil_mode=1 [N,C,8] -> 2", "[N,C,4] [N,C,4]"},
            {"AveragePool kernel_shape=[1] strides=[2] ceil_mode=1 [N,C,2]", "[N,C,1]"},
            {"GlobalMaxPool [N,C,H,W]", "[N,C,1,1]"},
            {"MaxUnpool kernel_shape=[2] strides=[2] [N,C,T] int64[N,C,T]", "[N,C,2*T]"},
            {"Col2Im [N,12,16] {5,5} {2,2}", "[N,3,5,5]"},
            {"RoiAlign output_height=7 output_width=5 [N,C,H,W] [R,4] int64[R]", "[R,C,7,5]"},
            {"GridSample [N,C,H,W] [N,5,6,2]", "[N,C,5,6]"},
            {"AffineGrid [N,2,3] {N,3,H,W}", "[N,H,W,2]"},
            {"Upsample@7 scales=[1.0,1.0,2.0,1.5] [N,C,H,5]", "[N,C,2*H,7]"},
            {"Resize@10 [N,H] float32{1,0.5}", "[N,H//2]"},
            {"Resize [N,H,W] _ float32{1,0.6000000238418579,0.699999988079071}", "[N,3*H//5,7*W//10]"},
            {"Resize [N,H,W] _ float32{1,2.940000057220459,1.2999999523162842}", "[N,147*H//50,op_2]"},
            {"Resize [N,S,S] _ _ {7,9} axes=[1,2] keep_aspect_ratio_policy=not_smaller", "[N,9,9]"},
            {"Resize [N,H,W] _ _ {7,9} axes=[1,2] keep_aspect_ratio_policy=not_smaller", "[N,op_1,op_2]"},
            {"Resize axes=[2,3] [N,C,H,W] _ _ {7,T}", "[N,C,7,T]"},
            {"Resize keep_aspect_ratio_policy=not_larger [2,4] _ _ {6,6}", "[3,6]"},
            {"com.microsoft::NhwcMaxPool kernel_shape=[3,3] [N,6,7,C]", "[N,4,5,C]"},
        });
    }

    static void addLayers()
    {
        addCalls({
            {"BatchNormalization [N,3,H] [3] [3] [3] [3] -> 3", "[N,3,H] [3] [3]"},
            {"LayerNormalization axis=1 [N,4,6] [4,6] -> 2", "[N,4,6] [N,1,1]"},
            {"LSTM direction=bidirectional hidden_size=5 [T,N,3] [2,20,3] [2,20,5] -> 3", "[T,2,N,5] [2,N,5] [2,N,5]"},
            {"GRU layout=1 [N,T,3] [1,15,3] [1,15,5] -> 2", "[N,T,1,5] [N,1,5]"},
            {"SoftmaxCrossEntropyLoss reduction=none [N,9,T] int64[N,T] -> 2", "[N,T] [N,9,T]"},
            {"ai.onnx.preview.training::Adagrad [] [] [2] [3] [2] [3] [2] [3] -> 4", "[2] [3] [2] [3]"},
            {"Attention@23 q_num_heads=4 kv_num_heads=2 [B,T,32] [B,T,16] [B,T,12] _ [B,2,P,8] [B,2,P,6] -> 4",
             "[B,T,24] [B,2,T+P,8] [B,2,T+P,6] [B,4,T,T+P]"},
            {"com.microsoft::Attention num_heads=2 [B,T,8] [8,24] [24] _ [2,B,2,3,4] -> 2", "[B,T,8] [2,B,2,T+3,4]"},
            {"com.microsoft::MultiHeadAttention num_heads=2 [B,T,8] [B,S,8] [B,S,12]", "[B,T,12]"},
            {"com.microsoft::GroupQueryAttention num_heads=4 kv_num_heads=2 [B,1,64] _ _ [B,2,16,8] [B,2,16,8] [B] 4 "
             "-> 2",
             "[B,1,32] [B,2,16,8]"},
            {"DFT@17 onesided=1 [N,10,1]", "[N,6,2]"},
            {"DFT [N,4,10,2] 16", "[N,4,16,2]"},
            {"STFT [N,128,1] 8 _ 16", "[N,15,9,2]"},
            {"MelWeightMatrix 8 16 8192 0.0 4096.0", "[9,8]"},
            {"TfIdfVectorizer ngram_indexes=[0,6,2] int64[N,T]", "[N,7]"},
            {"ai.onnx.ml::LinearClassifier classlabels_ints=[0,1,2] [N,4] -> 2", "[N] [N,3]"},
            {"ai.onnx.ml::SVMClassifier classlabels_ints=[0,1,2,3] vectors_per_class=[1,1,1,1] [N,4] -> 2",
             "[N] [N,6]"},
            {"ai.onnx.ml::LinearRegressor targets=2 [4]", "[1,2]"},
            {"ai.onnx.ml::OneHotEncoder cats_strings=[a,b] string[N]", "[N,2]"},
        });
    }

    static void addBadInput()
    {
        addCalls({
            {"Add [2,3] [4,3]", "[?,3] shape-mismatch"},
            {"Add [2,3]", "[*] invalid-op"},
            {"Conv [N,3,8] [4,5,3]", "[N,4,6] shape-mismatch"},
            {"Conv strides=[0] [N,3,8] [4,3,3]", "[*] invalid-op"},
            {"Conv pads=[1] [N,3,8] [4,3,3]", "[*] invalid-op"},
            {"Conv [N,3,8]", "[*] invalid-op"},
            {"MaxPool [N,3,8]", "[*] invalid-op"},
            {"Concat [2] [3]", "[*] invalid-op"},
            {"Softmax axis=2 [N,3]", "[*] invalid-op"},
            {"Gather axis=-3 [N,3] 0", "[*] invalid-op"},
            {"Slice [8] {0} {8} {0} {0}", "[*] invalid-op"},
            {"Slice [8] {0} {8,8}", "[*] invalid-op"},
            {"Slice [8] {0} {8} {1}", "[*] invalid-op"},
            {"Reshape [6] {2,0}", "[*] invalid-op"},
            {"Reshape [6] {4,-1}", "[4,?] shape-mismatch"},
            {"Pad [2,3] {1,1}", "[*] invalid-op"},
            {"Resize [2,3] _ float32{2}", "[*] invalid-op"},
            {"Split@13 [7] -> 2", "[?] [?] shape-mismatch"},
            {"DepthToSpace blocksize=0 [N,4,2,2]", "[N,?,0,0] shape-mismatch"},
            {"Range 0 5 0", "[*] invalid-op"},
            {"Tile [4] {4611686018427387904}", "[?] size-overflow"},
            {"Pad [4] {9223372036854775807,0}", "[?] size-overflow"},
        });
    }

private slots:
    void shapes_data()
    {
        QTest::addColumn<QString>("expected");
        addMath();
        addLayout();
        addWindows();
        addLayers();
        addBadInput();
    }

    void shapes() { QTEST(inferCall(onnxDialect, QTest::currentDataTag()), "expected"); }

    void types_data()
    {
        QTest::addColumn<QString>("expected");
        addCalls({
            {"Cast to=float16 [2]", "float16"},
            {"CastLike [2] int8[1]", "int8"},
            {"ConstantOfShape {2}", "float32"},
            {"Less int64[2] int64[2]", "bool"},
            {"Pow int32[2] [2]", "int32"},
            {"Dropout@7 [2] -> 2", "float32 float32"},
            {"Dropout [2] -> 2", "float32 bool"},
            {"QuantizeLinear [2] []", "uint8"},
            {"QuantizeLinear [2] [] int4[]", "int4"},
            {"DequantizeLinear int8[2] float16[]", "float16"},
            {"LayerNormalization float16[2] float16[2] -> 2", "float16 float32"},
            {"RandomNormalLike float64[2]", "float64"},
            {"ai.onnx.ml::LinearClassifier classlabels_strings=[a,b] [N,4] -> 2", "string float32"},
        });
    }

    void types() { QTEST(inferCallTypes(onnxDialect, QTest::currentDataTag()), "expected"); }

    void everyOpOfTheStandardHasARule()
    {
        const QStringList withdrawn = {"ATen", "GRUUnit", "GivenTensorFill"};
        std::string domain;
        int checked = 0;
        for (const QString& line : QString::fromUtf8(readFile(":/frameworks/onnx/signatures.txt")).split(u'\n')) {
            const QStringList words = line.split(u' ', Qt::SkipEmptyParts);
            if (line.startsWith(u'['))
                domain = words.first() == "[ai.onnx" ? "" : words.first().mid(1).toStdString();
            if (line.startsWith(u'[') || line.startsWith(u'#') || domain == "com.microsoft")
                continue;
            for (const QString& word : words) {
                if (word.contains(u'=') || word.contains(u'@') || withdrawn.contains(word))
                    continue;
                const std::string name = word.toStdString();
                QVERIFY2(onnxDialect->shapeRules().find({.name = name, .domain = domain, .opset = 1}), name.c_str());
                ++checked;
            }
        }
        QVERIFY(checked > 200);
    }
};

TWINSCOPE_SUITE(TestOnnxRules);
#include "TestOnnxRules.moc"
